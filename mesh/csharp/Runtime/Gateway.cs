using System;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>Serves players: it copies the zones near them, and says what to send to each.</summary>
    public sealed unsafe partial class Gateway : MeshNode
    {
        private static readonly EntityTable.ReadCall ReadEntities = (bits, ids, stride, count, rows, states, capacity, size) =>
            nearcast_mesh_gateway_read_entities(Handle(bits), ids, stride, count, rows, states, capacity, size);

        private readonly nearcast_mesh_gateway handle;
        private readonly ResultList<PlayerEvent> events = new();
        private readonly ResultList<ulong> listedIds = new();
        private readonly EntityTable listed = new(ReadEntities);

        /// <summary>Connects, and creates the mesh if it is new. This waits for the broker, up to <see cref="MeshOptions.Timeout"/>.</summary>
        /// <exception cref="MeshException">The broker cannot be reached, refuses the credentials, or has a different mesh of that name.</exception>
        public Gateway(MeshOptions options = null) : base(Connect(options), bits => nearcast_mesh_gateway_destroy(Handle(bits)), ReadEntities) =>
            handle.bits = Bits;

        /// <summary>The last tick's number, counted from 1. Send it with the updates, and pass it back to <see cref="Acknowledge"/>.</summary>
        public long TickNumber { get; private set; }

        /// <summary>Applies what the workers have sent. It never waits for the network.</summary>
        /// <returns>By ascending player, its leaves, then its enters, then its updates. They are valid until the next tick.</returns>
        public ResultList<PlayerEvent> Tick()
        {
            nearcast_mesh_gateway_summary summary;
            Check(nearcast_mesh_gateway_tick(handle, &summary));
            TickNumber = (long)summary.tick;
            Refill(listedIds, (bits, items, capacity, count) => nearcast_mesh_gateway_listed(Handle(bits), (ulong*)items, capacity, count));
            listed.Refill(this, listedIds.Items.AsSpan(0, listedIds.Count));
            return Refill(events, (bits, items, capacity, count) => nearcast_mesh_gateway_events(Handle(bits), (nearcast_mesh_event*)items, capacity, count));
        }

        /// <summary>What to send for an enter or an update of the last tick.</summary>
        /// <exception cref="ArgumentException">It is a leave, or an earlier tick's event for another entity.</exception>
        public MeshEntity EntityOf(in PlayerEvent news)
        {
            int row = (int)news.Native.row;
            bool isListed = news.Kind != PlayerEventKind.Leave && row < listedIds.Count && listedIds[row] == news.Entity;
            return isListed ? listed[row] : throw new ArgumentException("It must be an enter or an update of the last tick.", nameof(news));
        }

        /// <summary>Sends a player's bytes, such as input, to the worker that owns an entity. They arrive at most once, and may be lost around a handover or a fault.</summary>
        /// <returns>False if the gateway has no such player, or no copy of the entity.</returns>
        public bool Send(ulong player, ulong entity, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes.Rows())
                return Passed(nearcast_mesh_gateway_send(handle, player, entity, first, (nuint)bytes.Length), NativeMethods.NEARCAST_ERROR_UNKNOWN_ID);
        }

        /// <summary>The same, to the worker that holds a place, as when a player who has no entity yet joins. Repeat it until it has had its effect.</summary>
        public void SendAt(ulong player, Double3 position, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes.Rows())
                Check(nearcast_mesh_gateway_send_at(handle, player, position.X, position.Y, position.Z, first, (nuint)bytes.Length));
        }

        private protected override int CopyStats(nearcast_mesh_stats* stats, nuint size) => nearcast_mesh_gateway_get_stats(handle, stats, size);

        private protected override int CopyMetrics(byte* text, nuint capacity, nuint* size) => nearcast_mesh_gateway_metrics(handle, text, capacity, size);

        private static nearcast_mesh_gateway Handle(ulong bits) => new() { bits = bits };

        private static ulong Connect(MeshOptions options) =>
            (options ?? new MeshOptions()).Connect((native, gateway) => nearcast_mesh_gateway_connect(native, (nearcast_mesh_gateway*)gateway));
    }
}
