using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>A world's settings, as the inspector shows them. All but the interval are read when the world is made.</summary>
    [Serializable]
    public sealed class WorldSettings
    {
        [SerializeField, Tooltip("XZ ignores height, and XY suits a 2D game.")]
        private WorldAxes axes = WorldAxes.XZ;

        [SerializeField, Min(0.1f), Tooltip("How near an object must come to be seen.")]
        private float radius = 120;

        [SerializeField, Min(0), Tooltip("How far beyond the radius a seen object is kept.")]
        private float margin = 16;

        [SerializeField, Min(0), Tooltip("Seconds between ticks. 0 is every frame.")]
        private float interval = 0.1f;

        [SerializeField, Range(0, 600), Tooltip("For how many ticks an object is kept beyond the margin, so that fast movers do not flicker. One that teleports far away leaves at once.")]
        private int linger = 10;

        [SerializeField, Range(1, 16), Tooltip("How many threads work on a tick, the main one included.")]
        private int threadCount = 1;

        /// <summary>The axes along which distance is measured.</summary>
        public WorldAxes Axes { get => axes; set => axes = value; }

        /// <summary>How near an object must come to be seen, unless it has a radius of its own.</summary>
        public float Radius { get => radius; set => radius = value; }

        /// <summary>How far beyond the radius a seen object is kept.</summary>
        public float Margin { get => margin; set => margin = value; }

        /// <summary>Seconds between ticks. 0 is every frame.</summary>
        public float Interval { get => interval; set => interval = value; }

        /// <summary>For how many ticks an object is kept beyond the margin, so that fast movers do not flicker.</summary>
        public int Linger { get => linger; set => linger = value; }

        /// <summary>How many threads work on a tick, the main one included.</summary>
        public int ThreadCount { get => threadCount; set => threadCount = value; }

        /// <summary>What is wrong with a setting that the world does not check, or null.</summary>
        internal string Problem => interval is >= 0 and <= 3600 ? null : $"Interval is {interval}, and must be from 0 to 3,600 seconds.";

        /// <summary>The same settings, for a <see cref="World"/>.</summary>
        public WorldOptions ToOptions() => new() { Axes = Axes, Radius = Radius, Margin = Margin, Linger = Linger, ThreadCount = ThreadCount };

        /// <summary>Whether the next tick is due, which is then moved on by the interval. A paused game ticks too, since clients still join it.</summary>
        internal bool IsTickDue(ref double nextTick)
        {
            if (Time.unscaledTimeAsDouble < nextTick) return false;
            nextTick = Math.Max(nextTick + Interval, Time.unscaledTimeAsDouble);
            return true;
        }
    }
}
