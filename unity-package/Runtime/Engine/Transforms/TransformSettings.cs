using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>How Nearcast's transform components share each client's bandwidth.</summary>
    [Serializable]
    public sealed class TransformSettings
    {
        private const int FewestBytes = 100;

        [SerializeField, Min(FewestBytes), Tooltip("The most that transforms may cost each client, without the framework's own headers.")]
        private int bytesPerSecond = 16000;

        [SerializeField, Min(0), Tooltip("Objects this near are sent on every tick, those within twice this on every second, and the rest on every fourth. 0 leaves the world's tiers alone.")]
        private float fullRateRadius = 40;

        /// <summary>The most that transforms may cost each client, without the framework's own headers. It may change while the server runs.</summary>
        public int BytesPerSecond { get => bytesPerSecond; set => bytesPerSecond = value; }

        /// <summary>Objects this near are sent on every tick, those within twice this on every second, and the rest on every fourth.</summary>
        /// <remarks>It is read when the first transform spawns. 0 leaves the world's tiers alone.</remarks>
        public float FullRateRadius { get => fullRateRadius; set => fullRateRadius = value; }

        internal string Problem =>
            bytesPerSecond < FewestBytes ? $"Bytes Per Second is {bytesPerSecond}, and must be at least {FewestBytes}."
            : fullRateRadius is not (0 or (>= 0.1f and <= 1e6f)) ? $"Full Rate Radius is {fullRateRadius}, and must be 0, or from 0.1 to a million."
            : null;
    }
}
