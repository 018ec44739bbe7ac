using System;
using System.Diagnostics;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Lists the spawners that have work, and visits a slice of them each frame, in FishMMO's order. For one thread.</summary>
    /// <remarks>
    /// A member that this order passes over for 600 ticks gets an extra visit, so none waits more than 1,200.
    /// In Unity's play mode it ticks by itself. New code is better served by <see cref="RespawnQueue"/>.
    /// </remarks>
    public static class ObjectSpawnerScheduler
    {
        /// <summary>A tick visits this fraction of the list, rounded up.</summary>
        public const int FramesPerSweep = (int)NEARCAST_FRAMES_PER_SWEEP;

        /// <summary>The <see cref="IObjectSpawner.SchedulerIndex"/> of a spawner that is not on the list.</summary>
        public const int NotActive = -1;

        private static Sweep sweep;
        private static Stopwatch sinceFirstUse;
        private static Func<float> timeSource;

        /// <summary>How many spawners are on the list.</summary>
        public static int ActiveCount => sweep?.Count ?? 0;

        /// <summary>The clock of <see cref="Tick(DateTime)"/>: <c>Time.time</c> in Unity, else seconds since first use. Null restores that.</summary>
        public static Func<float> TimeSource
        {
            get => timeSource ?? DefaultTimeSource;
            set => timeSource = value;
        }

        internal static Func<float> DefaultTimeSource { get; set; } = () => (float)(sinceFirstUse ??= Stopwatch.StartNew()).Elapsed.TotalSeconds;

        /// <summary>Called whenever a spawner has joined, so that an engine can start ticking.</summary>
        internal static Action Joined { get; set; }

        /// <summary>Puts a spawner on the list if it has work, and takes it off if not. Null is ignored.</summary>
        public static void Refresh(IObjectSpawner spawner)
        {
            if (spawner == null) return;
            if (!spawner.HasRespawnWork()) sweep?.Leave(spawner);
            else if ((sweep ??= new Sweep()).Join(spawner)) Joined?.Invoke();
        }

        /// <summary>Takes a spawner off the list. Null is ignored.</summary>
        public static void Unregister(IObjectSpawner spawner)
        {
            if (spawner != null) sweep?.Leave(spawner);
        }

        /// <summary>Empties the list and starts the sweep afresh.</summary>
        public static void Clear() => sweep?.Clear();

        /// <summary>Visits one slice of the list. If a visit throws, the tick ends there, and the next one moves on.</summary>
        /// <exception cref="InvalidOperationException">It was called inside a visit.</exception>
        public static void Tick(DateTime nowUtc, float nowTime) => sweep?.Tick(nowUtc, nowTime);

        /// <summary><see cref="Tick(DateTime, float)"/> at the time of <see cref="TimeSource"/>.</summary>
        public static void Tick(DateTime nowUtc) => Tick(nowUtc, TimeSource());

        /// <summary>Goes back to the state of a new process, with no native object.</summary>
        internal static void Reset()
        {
            timeSource = null;
            Sweep old = sweep;
            sweep = null;
            using (old) old?.Clear();
        }
    }
}
