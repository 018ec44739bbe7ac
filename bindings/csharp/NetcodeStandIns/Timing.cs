using System;
using System.Collections.Generic;

namespace Unity.Netcode
{
    public enum NetworkUpdateStage { EarlyUpdate, PreUpdate, PostLateUpdate }

    public interface INetworkUpdateSystem
    {
        void NetworkUpdate(NetworkUpdateStage updateStage);
    }

    public static class NetworkUpdateLoop
    {
        internal static readonly NetworkUpdateStage[] Stages = { NetworkUpdateStage.EarlyUpdate, NetworkUpdateStage.PreUpdate, NetworkUpdateStage.PostLateUpdate };

        private static readonly List<(INetworkUpdateSystem System, NetworkUpdateStage Stage)> Registered = new();

        public static void RegisterNetworkUpdate(this INetworkUpdateSystem updateSystem, NetworkUpdateStage updateStage) => Registered.Add((updateSystem, updateStage));

        public static void UnregisterAllNetworkUpdates(this INetworkUpdateSystem updateSystem) => Registered.RemoveAll(entry => entry.System == updateSystem);

        /// <summary>Not Netcode's: runs one stage for every peer, in the order of registration.</summary>
        public static void Run(NetworkUpdateStage stage)
        {
            foreach ((INetworkUpdateSystem system, _) in Registered.FindAll(entry => entry.Stage == stage)) system.NetworkUpdate(stage);
        }
    }

    public readonly struct NetworkTime
    {
        public NetworkTime(uint tickRate, double timeSec) => (Time, Tick) = (timeSec, (int)(timeSec * tickRate));

        public double Time { get; }

        public int Tick { get; }
    }

    public sealed class NetworkTickSystem
    {
        public event Action Tick;

        internal void Raise() => Tick?.Invoke();
    }
}
