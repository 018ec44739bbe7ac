using System;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>Holds some zones, and owns the entities in them.</summary>
    /// <remarks>
    /// On each step of the game, call <see cref="Tick"/>, apply its events, simulate, and pass on what changed. To the mesh,
    /// a worker that is disposed has died, so <see cref="Close"/> it.
    /// </remarks>
    public sealed unsafe partial class Worker : MeshNode
    {
        private static readonly EntityTable.ReadCall ReadEntities = (bits, ids, stride, count, rows, states, capacity, size) =>
            nearcast_mesh_worker_read_entities(Handle(bits), ids, stride, count, rows, states, capacity, size);

        private readonly nearcast_mesh_worker handle;
        private readonly WorkerEvents events = new();
        private readonly ResultList<nearcast_mesh_transfer> arrivals = new();
        private readonly EntityTable arrived = new(ReadEntities);
        private nearcast_mesh_message[] messageRows = Array.Empty<nearcast_mesh_message>();
        private byte[] messageBytes = Array.Empty<byte>();

        /// <summary>Connects, and creates the mesh if it is new. This waits for the broker, up to <see cref="MeshOptions.Timeout"/>. Zones come in later ticks.</summary>
        /// <exception cref="MeshException">The broker cannot be reached, refuses the credentials, or has a different mesh of that name.</exception>
        public Worker(MeshOptions options = null) : base(Connect(options), bits => nearcast_mesh_worker_destroy(Handle(bits)), ReadEntities) =>
            handle.bits = Bits;

        /// <summary>Whether its lease holds at this moment. Ask before an act that others cannot ignore, such as a payment: the process may have been paused since the last tick.</summary>
        public bool HoldsLease => Info.holds_lease != 0;

        /// <summary>The latest tick whose earlier changes are stored. A wait for it is void once the entity has been lost or, for a removal, once its zone has.</summary>
        public long StoredTick => (long)Info.stored_tick;

        /// <summary>Whether it has finished leaving, so that disposing it loses nothing.</summary>
        public bool HasLeft => Info.has_left != 0;

        private nearcast_mesh_worker_info Info
        {
            get
            {
                nearcast_mesh_worker_info info;
                Check(nearcast_mesh_worker_get_info(handle, &info, (nuint)sizeof(nearcast_mesh_worker_info)));
                return info;
            }
        }

        /// <summary>Sends what has changed since the last tick, and says what the worker has gained and lost. It never waits for the network.</summary>
        public WorkerEvents Tick()
        {
            nearcast_mesh_worker_summary summary;
            Check(nearcast_mesh_worker_tick(handle, &summary));
            events.Tick = (long)summary.tick;
            Refill(events.Lost, (bits, items, capacity, count) => nearcast_mesh_worker_lost(Handle(bits), (nearcast_mesh_transfer*)items, capacity, count));
            Refill(events.ZonesLost, (bits, items, capacity, count) => nearcast_mesh_worker_zones_lost(Handle(bits), (uint*)items, capacity, count));
            Refill(events.ZonesGained, (bits, items, capacity, count) => nearcast_mesh_worker_zones_gained(Handle(bits), (nearcast_mesh_zone*)items, capacity, count));
            ReadGained();
            ReadMessages(summary);
            return events;
        }

        /// <summary>Begins to store its zones and give them up, without waiting. Keep ticking until <see cref="HasLeft"/>.</summary>
        public void Leave() => Check(nearcast_mesh_worker_leave(handle));

        /// <summary>Leaves, waits for that, and disposes the worker.</summary>
        /// <exception cref="MeshException">The broker took too long, so the zones go back to what was last stored. The worker is disposed all the same.</exception>
        public void Close(TimeSpan timeout)
        {
            int status = nearcast_mesh_worker_close(handle, MeshOptions.Milliseconds(timeout, nameof(timeout)));
            try
            {
                Check(status);
            }
            finally
            {
                Dispose();
            }
        }

        private protected override int CopyStats(nearcast_mesh_stats* stats, nuint size) => nearcast_mesh_worker_get_stats(handle, stats, size);

        private protected override int CopyMetrics(byte* text, nuint capacity, nuint* size) => nearcast_mesh_worker_metrics(handle, text, capacity, size);

        private static nearcast_mesh_worker Handle(ulong bits) => new() { bits = bits };

        private static ulong Connect(MeshOptions options) =>
            (options ?? new MeshOptions()).Connect((native, worker) => nearcast_mesh_worker_connect(native, (nearcast_mesh_worker*)worker));

        private void ReadGained()
        {
            Refill(arrivals, (bits, items, capacity, count) => nearcast_mesh_worker_gained(Handle(bits), (nearcast_mesh_transfer*)items, capacity, count));
            arrived.Refill(this, arrivals.Items.AsSpan(0, arrivals.Count));
            Buffers.Reserve(ref events.Gained.Items, arrivals.Count);
            for (int i = 0; i < arrivals.Count; i++) events.Gained.Items[i] = new GainedEntity(arrived[i], (TransferCause)arrivals[i].cause);
            events.Gained.Refilled(arrivals.Count);
        }

        private void ReadMessages(in nearcast_mesh_worker_summary summary)
        {
            Buffers.Reserve(ref messageRows, (int)summary.message_count);
            Buffers.Reserve(ref messageBytes, checked((int)summary.message_bytes));
            Buffers.Reserve(ref events.Messages.Items, (int)summary.message_count);
            (nearcast_mesh_message[] rows, byte[] bytes) = (messageRows, messageBytes);
            nuint count, size;
            fixed (nearcast_mesh_message* firstRow = rows)
            fixed (byte* firstByte = bytes)
                Check(nearcast_mesh_worker_messages(handle, firstRow, (nuint)rows.Length, &count, firstByte, (nuint)bytes.Length, &size));
            for (int i = 0; i < (int)count; i++) events.Messages.Items[i] = new PlayerMessage(rows[i], bytes);
            events.Messages.Refilled((int)count);
        }
    }
}
