using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>A world's settings, as the inspector shows them. All but the interval are read when the world is made.</summary>
    [Serializable]
    public sealed class WorldSettings
    {
        /// <summary>The axes along which distance is measured.</summary>
        [Tooltip("XZ ignores height, and XY suits a 2D game.")]
        public WorldAxes Axes = WorldAxes.XZ;

        /// <summary>How near an object must come to be seen, unless it has a radius of its own.</summary>
        [Min(0.1f), Tooltip("How near an object must come to be seen.")]
        public float Radius = 120;

        /// <summary>How far beyond the radius a seen object is kept.</summary>
        [Min(0), Tooltip("How far beyond the radius a seen object is kept.")]
        public float Margin = 16;

        /// <summary>Seconds between ticks. 0 is every frame.</summary>
        [Min(0), Tooltip("Seconds between ticks. 0 is every frame.")]
        public float Interval = 0.1f;

        /// <summary>For how many ticks an object is kept beyond the margin, so that fast movers do not flicker.</summary>
        [Range(0, 600), Tooltip("For how many ticks an object is kept beyond the margin, so that fast movers do not flicker.")]
        public int Linger = 10;

        /// <summary>How many threads work on a tick, the main one included.</summary>
        [Range(1, 16), Tooltip("How many threads work on a tick, the main one included.")]
        public int ThreadCount = 1;

        /// <summary>The same settings, for a <see cref="World"/>.</summary>
        public WorldOptions ToOptions() => new() { Axes = Axes, Radius = Radius, Margin = Margin, Linger = Linger, ThreadCount = ThreadCount };

        /// <summary>Whether the next tick is due, which is then moved on by the interval. A paused game ticks too, since clients still join it.</summary>
        public bool IsTickDue(ref double nextTick)
        {
            if (Time.unscaledTimeAsDouble < nextTick) return false;
            nextTick = Math.Max(nextTick + Interval, Time.unscaledTimeAsDouble);
            return true;
        }
    }
}
