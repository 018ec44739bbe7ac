using Nearcast.Native;

namespace Nearcast
{
    /// <summary>How often entities up to some distance are due an update.</summary>
    public readonly struct UpdateTier
    {
        private readonly nearcast_tier tier;

        /// <summary>Sets the radius and the period.</summary>
        public UpdateTier(double radius, int period) => tier = new nearcast_tier { radius = radius, period = Status.Unsigned(period, nameof(period)) };

        /// <summary>The tier's outer radius.</summary>
        public double Radius => tier.radius;

        /// <summary>Due every this many ticks, up to 65,535. 0 is never for <see cref="World.Due"/>, and the longest period of any tier for updates.</summary>
        public int Period => (int)tier.period;
    }
}
