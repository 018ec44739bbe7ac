using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Entities, observers, and who holds what. Change it with any number of calls, then call <see cref="Tick"/>.</summary>
    /// <remarks>
    /// An observer <i>holds</i> an entity from its enter to its leave. Ids are any numbers but 0, and entities and observers
    /// have separate ones. A refused call changes nothing. Any thread may call, but each list that a method returns is
    /// refilled by that method's next call, so threads must take turns at those.
    /// </remarks>
    public sealed unsafe partial class World : NativeObject
    {
        /// <summary>The most parts that a tick may be split into.</summary>
        public const int MaxParts = (int)NEARCAST_MAX_PARTS;

        private readonly nearcast_world handle;
        private readonly ResultList<ObserverChange> changes = new();
        private nearcast_world_change[] changeRows = Array.Empty<nearcast_world_change>();
        private ulong[] changedIds = Array.Empty<ulong>();
        private byte[] leaveReasons = Array.Empty<byte>();
        private bool wasLimited;

        /// <summary>An empty world, with the default settings if <paramref name="options"/> is null.</summary>
        public World(WorldOptions options = null) : base(Create(options), bits => nearcast_world_destroy(new nearcast_world { bits = bits })) =>
            handle.bits = Bits;

        /// <summary>What the last tick returned.</summary>
        public ResultList<ObserverChange> Changes => IfAlive(changes);

        /// <summary>Whether the last tick passed <see cref="WorldOptions.MaxEnters"/>, so that arrivals may be waiting.</summary>
        public bool WasLimited => IfAlive(wasLimited);

        /// <summary>This world as a plain struct, for a job. It does not keep the world alive.</summary>
        public WorldHandle Handle => IfAlive(new WorldHandle(Bits));

        /// <summary>The world's size now, and the work of its last tick.</summary>
        public WorldStats Stats
        {
            get
            {
                nearcast_world_stats stats;
                Check(nearcast_world_get_stats(handle, &stats, (nuint)sizeof(nearcast_world_stats)));
                return new WorldStats(stats);
            }
        }

        /// <summary>Whether this processor has an instruction set.</summary>
        public static bool Supports(InstructionSet instructionSet)
        {
            NearcastLibrary.EnsureLoaded();
            return nearcast_instruction_set_available((uint)instructionSet) != 0;
        }

        /// <summary>Decides every pair from the state at this moment.</summary>
        /// <returns>A change for each observer with news, by ascending observer id. It is valid until the next tick.</returns>
        public ResultList<ObserverChange> Tick()
        {
            nearcast_tick_summary summary;
            Check(nearcast_world_tick(handle, &summary));
            return ReadChanges(summary);
        }

        /// <summary>Begins a tick of 1 to <see cref="MaxParts"/> parts, for your own job system to run. A few for each thread even out the load.</summary>
        /// <remarks>Until <see cref="EndTick"/>, other calls but <see cref="RunPart"/> throw <see cref="InvalidOperationException"/>.</remarks>
        public void BeginTick(int parts) => Check(nearcast_world_begin_tick(handle, Status.Unsigned(parts, nameof(parts))));

        /// <summary>Runs one part of a split tick, counted from 0, unless it has run. Parts may run at once, in any order and on any threads.</summary>
        public void RunPart(int part) => Check(nearcast_world_run_part(handle, Status.Unsigned(part, nameof(part))));

        /// <summary>Ends a split tick: waits for the parts that are running, and runs any that have not.</summary>
        /// <returns>The same as <see cref="Tick"/>.</returns>
        public ResultList<ObserverChange> EndTick()
        {
            nearcast_tick_summary summary;
            Check(nearcast_world_end_tick(handle, &summary));
            return ReadChanges(summary);
        }

        private static ulong Create(WorldOptions options)
        {
            nearcast_world_options settings = (options ?? new WorldOptions()).Native;
            nearcast_world world;
            Status.Check(nearcast_world_create(&settings, &world));
            return world.bits;
        }

        private ResultList<ObserverChange> ReadChanges(in nearcast_tick_summary summary)
        {
            wasLimited = summary.was_limited != 0;
            changes.Refilled(0);
            if (summary.change_count == 0) return changes;

            Buffers.Reserve(ref changeRows, (int)summary.change_count);
            Buffers.Reserve(ref changes.Items, (int)summary.change_count);
            Buffers.Reserve(ref changedIds, checked((int)(summary.leave_count + summary.enter_count)));
            (nearcast_world_change[] rows, ulong[] ids) = (changeRows, changedIds);
            nuint rowCount, idCount;
            fixed (nearcast_world_change* firstRow = rows)
            fixed (ulong* firstId = ids)
                Check(nearcast_world_read_changes(handle, firstRow, (nuint)rows.Length, &rowCount, firstId, (nuint)ids.Length, &idCount));
            byte[] reasons = summary.leave_count > 0 ? ReadReasons((int)idCount) : null;
            for (int i = 0; i < (int)rowCount; i++) changes.Items[i] = new ObserverChange(rows[i], ids, reasons);
            changes.Refilled((int)rowCount);
            return changes;
        }

        private byte[] ReadReasons(int idCount)
        {
            Buffers.Reserve(ref leaveReasons, idCount);
            byte[] reasons = leaveReasons;
            nuint count;
            fixed (byte* first = reasons) Check(nearcast_world_read_reasons(handle, first, (nuint)reasons.Length, &count));
            return reasons;
        }
    }
}
