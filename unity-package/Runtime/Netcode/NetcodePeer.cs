using Unity.Netcode;

namespace Nearcast
{
    internal enum JoinStage
    {
        /// <summary>Netcode has yet to ask what its first batch holds.</summary>
        Approving,

        /// <summary>It is loading the scenes that its first batch names.</summary>
        Synchronizing,

        Ready,
    }

    /// <summary>A connected client, as the server knows it.</summary>
    internal sealed class NetcodePeer
    {
        public readonly ulong Id;
        public JoinStage Stage;
        public NetcodeObject Player;

        /// <summary>How many of the server's scene loads it has followed.</summary>
        public int SceneLoads;

        public NetcodePeer(ulong id) => (Id, Stage) = (id, id == NetworkManager.ServerClientId ? JoinStage.Ready : JoinStage.Approving);

        public bool IsHost => Id == NetworkManager.ServerClientId;

        public override string ToString() => IsHost ? "Host" : $"Client {Id}";
    }
}
