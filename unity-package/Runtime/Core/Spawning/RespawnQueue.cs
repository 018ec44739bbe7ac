using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Keeps a timer for every empty place of every spawner, and says each tick which are due.</summary>
    /// <remarks>
    /// Only a tick moves its clock: every other call happens at the last tick's time. A call that throws has changed nothing.
    /// Any thread may call anything, but only one may tick.
    /// </remarks>
    public sealed unsafe class RespawnQueue : NativeObject
    {
        /// <summary>The largest cap of a spawner.</summary>
        public const int MaxCap = (int)NEARCAST_QUEUE_MAX_CAP;

        /// <summary>As the budget of a tick: return everything that is due.</summary>
        public const int NoBudget = int.MaxValue;

        /// <summary>As the delay of a death: draw one from the spawner's range.</summary>
        public static readonly TimeSpan DrawDelay = new(-1);

        [ThreadStatic]
        private static RespawnTimer[] timerScratch;

        private readonly nearcast_queue handle;
        private readonly ResultList<Respawn> due = new();
        private bool hasBacklog;

        /// <summary>An empty queue at time <paramref name="now"/>. The same seed and calls give the same delays everywhere.</summary>
        public RespawnQueue(ulong seed, TimeSpan now = default)
            : base(Create(seed, now), bits => nearcast_queue_destroy(new nearcast_queue { bits = bits })) => handle.bits = Bits;

        /// <summary>How many spawners there are.</summary>
        public int Count
        {
            get
            {
                nuint count;
                Check(nearcast_queue_spawner_count(handle, &count));
                return (int)count;
            }
        }

        /// <summary>Whether the last tick's budget left something due.</summary>
        public bool HasBacklog => IfAlive(hasBacklog);

        /// <summary>Whether a spawner is in the queue.</summary>
        public bool Contains(ulong id)
        {
            uint found;
            Check(nearcast_queue_contains(handle, id, &found));
            return found != 0;
        }

        /// <summary>Adds a spawner, and starts a timer for each empty place.</summary>
        /// <exception cref="ArgumentException">The id is present, or a setting is out of range.</exception>
        public void Add(SpawnerSettings spawner) => AddBatch(new ReadOnlySpan<SpawnerSettings>(&spawner, 1));

        /// <summary><see cref="Add"/> for each row.</summary>
        public void AddBatch(ReadOnlySpan<SpawnerSettings> spawners)
        {
            fixed (SpawnerSettings* rows = spawners.Rows()) Check(nearcast_queue_add(handle, (nearcast_spawner*)rows, (nuint)spawners.Length));
        }

        /// <summary>Changes a spawner's cap and ranges, and keeps its timers. <see cref="SpawnerSettings.Live"/> is ignored.</summary>
        /// <exception cref="KeyNotFoundException">The spawner is absent.</exception>
        public void Configure(SpawnerSettings spawner) => ConfigureBatch(new ReadOnlySpan<SpawnerSettings>(&spawner, 1));

        /// <summary><see cref="Configure"/> for each row. No id may repeat.</summary>
        public void ConfigureBatch(ReadOnlySpan<SpawnerSettings> spawners)
        {
            fixed (SpawnerSettings* rows = spawners.Rows()) Check(nearcast_queue_configure(handle, (nearcast_spawner*)rows, (nuint)spawners.Length));
        }

        /// <summary>Multiplies the time left on a spawner's running timers by a fraction. With 1 and 4, one with 200 s left is due in 50.</summary>
        /// <remarks>Timers that are due, the hold, the ranges and the random state stay. <see cref="Configure"/> changes the delays of later deaths.</remarks>
        /// <exception cref="KeyNotFoundException">The spawner is absent.</exception>
        public void Rescale(ulong id, int numerator, int denominator) => RescaleBatch(new ReadOnlySpan<ulong>(&id, 1), numerator, denominator);

        /// <summary><see cref="Rescale"/> for each id. None may repeat.</summary>
        public void RescaleBatch(ReadOnlySpan<ulong> ids, int numerator, int denominator)
        {
            uint top = Status.Unsigned(numerator, nameof(numerator)), bottom = Status.Unsigned(denominator, nameof(denominator));
            fixed (ulong* rows = ids.Rows()) Check(nearcast_queue_rescale(handle, rows, (nuint)ids.Length, top, bottom));
        }

        /// <summary>Forgets a spawner and its timers.</summary>
        /// <exception cref="KeyNotFoundException">The spawner is absent.</exception>
        public void Remove(ulong id) => RemoveBatch(new ReadOnlySpan<ulong>(&id, 1));

        /// <summary><see cref="Remove"/> for each id. None may repeat.</summary>
        public void RemoveBatch(ReadOnlySpan<ulong> ids)
        {
            fixed (ulong* rows = ids.Rows()) Check(nearcast_queue_remove(handle, rows, (nuint)ids.Length));
        }

        /// <summary>Reports a death, and starts its timer. False if the spawner is absent or has nothing alive.</summary>
        /// <remarks>Every report counts. If one death could be reported twice, use <see cref="DespawnedObject(ulong, ulong)"/>.</remarks>
        public bool Despawned(ulong id) => Despawned(id, DrawDelay);

        /// <summary>Reports a death, with a delay of your choice. False also if that is out of range.</summary>
        public bool Despawned(ulong id, TimeSpan delay) =>
            DespawnedBatch(new ReadOnlySpan<ulong>(&id, 1), new ReadOnlySpan<TimeSpan>(&delay, 1)).Skipped == 0;

        /// <summary>Reports one death a row, and skips bad rows. Without <paramref name="delays"/>, all are drawn.</summary>
        public BatchReport DespawnedBatch(ReadOnlySpan<ulong> ids, ReadOnlySpan<TimeSpan> delays = default)
        {
            if (!delays.IsEmpty) Status.CheckColumn(delays.Length, ids.Length, nameof(delays));
            nearcast_batch_report report;
            fixed (ulong* idRows = ids.Rows())
            fixed (TimeSpan* delayRows = delays.Rows())
                Check(nearcast_queue_despawned(handle, idRows, delays.IsEmpty ? null : (long*)delayRows, (nuint)ids.Length, &report));
            return new BatchReport(report);
        }

        /// <summary>Like <see cref="Despawned(ulong)"/>, but names the object. False also if its earlier death's timer is running at that spawner.</summary>
        /// <remarks>So give an object a new <paramref name="objectId"/> each time that it spawns. Any value is legal.</remarks>
        public bool DespawnedObject(ulong id, ulong objectId) => DespawnedObject(id, objectId, DrawDelay);

        /// <summary>Reports an object's death, with a delay of your choice. False also if that is out of range.</summary>
        public bool DespawnedObject(ulong id, ulong objectId, TimeSpan delay) =>
            DespawnedObjectBatch(new ReadOnlySpan<ulong>(&id, 1), new ReadOnlySpan<ulong>(&objectId, 1), new ReadOnlySpan<TimeSpan>(&delay, 1)).Skipped == 0;

        /// <summary>Reports one object's death a row, and skips repeats and bad rows. Without <paramref name="delays"/>, all are drawn.</summary>
        public BatchReport DespawnedObjectBatch(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> objectIds, ReadOnlySpan<TimeSpan> delays = default)
        {
            Status.CheckColumn(objectIds.Length, ids.Length, nameof(objectIds));
            if (!delays.IsEmpty) Status.CheckColumn(delays.Length, ids.Length, nameof(delays));
            nearcast_batch_report report;
            fixed (ulong* idRows = ids.Rows(), objectRows = objectIds.Rows())
            fixed (TimeSpan* delayRows = delays.Rows())
                Check(nearcast_queue_despawned_objects(handle, idRows, objectRows, delays.IsEmpty ? null : (long*)delayRows, (nuint)ids.Length, &report));
            return new BatchReport(report);
        }

        /// <summary>Gives back objects that a tick returned and you did not spawn. They are offered again after a check interval.</summary>
        public void Refuse(ulong id, int count = 1)
        {
            var refusal = new Respawn(id, count);
            RefuseBatch(new ReadOnlySpan<Respawn>(&refusal, 1));
        }

        /// <summary><see cref="Refuse"/> for each row.</summary>
        public void RefuseBatch(ReadOnlySpan<Respawn> refusals)
        {
            fixed (Respawn* rows = refusals.Rows()) Check(nearcast_queue_refuse(handle, (nearcast_respawn*)rows, (nuint)refusals.Length));
        }

        /// <summary>Moves the clock, and returns what to spawn: longest overdue first. Each entry counts as spawned at once.</summary>
        /// <param name="now">Your clock. If it is before the last tick's, no time passes, and the step back up is not counted.</param>
        /// <param name="budget">The most objects to return. The rest stays due.</param>
        /// <returns>A list that the next tick refills. Other calls are allowed while you walk it.</returns>
        public ResultList<Respawn> Tick(TimeSpan now, int budget = NoBudget)
        {
            _ = Status.Unsigned(budget, nameof(budget));
            int count = 0;
            do
            {
                Buffers.Reserve(ref due.Items, count + 1);
                Respawn[] buffer = due.Items;
                nuint written;
                uint more;
                fixed (Respawn* rows = &buffer[count])
                    Check(nearcast_queue_tick(handle, now.Ticks, (uint)budget, (nearcast_respawn*)rows, (nuint)(buffer.Length - count), &written, &more));
                for (int end = count + (int)written; count < end; count++) budget -= buffer[count].Count;
                hasBacklog = more != 0;
            }
            while (hasBacklog && budget > 0);
            due.Refilled(count);
            return due;
        }

        /// <summary>Reads a spawner as of the last tick.</summary>
        /// <param name="id">The spawner.</param>
        /// <param name="holdLeft">The time left on the hold that a refusal set.</param>
        /// <param name="timesLeft">Unless it is null, the time left on each timer is appended, ascending.</param>
        /// <exception cref="KeyNotFoundException">The spawner is absent.</exception>
        public SpawnerSettings GetSpawner(ulong id, out TimeSpan holdLeft, List<TimeSpan> timesLeft = null)
        {
            SpawnerSettings spawner;
            ulong[] ticks = Buffers.Scratch;
            long hold;
            nuint count = 0;
            int status;
            do
            {
                fixed (ulong* rows = ticks)
                    status = nearcast_queue_get_spawner(handle, id, (nearcast_spawner*)&spawner, &hold, (long*)rows, (nuint)ticks.Length, timesLeft == null ? null : &count);
            }
            while (MustRetry(status, ref ticks, count));
            for (int i = 0; i < (int)count; i++) timesLeft.Add(new TimeSpan((long)ticks[i]));
            Buffers.KeepScratch(ticks);
            holdLeft = new TimeSpan(hold);
            return spawner;
        }

        /// <summary>Appends a spawner's timers with their objects, by rising time left, and returns how many.</summary>
        /// <exception cref="KeyNotFoundException">The spawner is absent.</exception>
        public int CollectTimers(ulong id, List<RespawnTimer> into)
        {
            if (into == null) throw new ArgumentNullException(nameof(into));
            timerScratch ??= Array.Empty<RespawnTimer>();
            nuint count;
            int status;
            do
            {
                fixed (RespawnTimer* rows = timerScratch) status = nearcast_queue_get_timers(handle, id, (nearcast_timer*)rows, (nuint)timerScratch.Length, &count);
            }
            while (MustRetry(status, ref timerScratch, count));
            for (int i = 0; i < (int)count; i++) into.Add(timerScratch[i]);
            return (int)count;
        }

        /// <summary>Appends the ids of all spawners, and returns how many.</summary>
        public int CollectIds(List<ulong> into)
        {
            if (into == null) throw new ArgumentNullException(nameof(into));
            ulong[] ids = Buffers.Scratch;
            nuint count;
            int status;
            do
            {
                fixed (ulong* rows = ids) status = nearcast_queue_ids(handle, rows, (nuint)ids.Length, &count);
            }
            while (MustRetry(status, ref ids, count));
            return Buffers.Append(ids, count, into);
        }

        private static ulong Create(ulong seed, TimeSpan now)
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_queue queue;
            Status.Check(nearcast_queue_create(seed, now.Ticks, &queue));
            return queue.bits;
        }
    }
}
