using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A place that an observer looks from. Its radius beats the world's, and 0 is none.</summary>
    public readonly struct Focus
    {
        private readonly nearcast_focus focus;

        private Focus(in nearcast_focus focus) => this.focus = focus;

        /// <summary>Follows an entity's root. It is inactive while the id does not exist, or is in another scope than the observer.</summary>
        public static Focus Following(ulong entity, double radius = 0) => new(new nearcast_focus { entity = entity, radius = radius });

        /// <summary>A fixed point.</summary>
        public static unsafe Focus At(double x, double y, double z, double radius = 0)
        {
            var focus = new nearcast_focus { is_fixed = 1, radius = radius };
            *(Double3*)focus.position = new Double3(x, y, z);
            return new Focus(focus);
        }
    }
}
