using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A <see cref="Focus"/> that may look into another scope, see other layers, or see nearer or farther.</summary>
    /// <remarks>Its radius beats the world's, and 0 is none.</remarks>
    public readonly struct ObserverView
    {
        private readonly nearcast_view view;

        private ObserverView(in nearcast_view view) => this.view = view;

        /// <inheritdoc cref="Focus.Following"/>
        public static ObserverView Following(ulong entity, double radius = 0) => new(new nearcast_view { entity = entity, radius = radius });

        /// <summary>Follows an entity's root, and looks into whichever scope that is in.</summary>
        public static ObserverView FollowingAnywhere(ulong entity, double radius = 0) =>
            new(new nearcast_view { entity = entity, radius = radius, has_own_scope = 1 });

        /// <summary>A fixed point in the observer's scope.</summary>
        public static ObserverView At(double x, double y, double z, double radius = 0) => Fixed(new nearcast_view { radius = radius }, new Double3(x, y, z));

        /// <summary>A fixed point in a scope of its own, as a camera or a portal has.</summary>
        public static ObserverView InScope(ulong scope, double x, double y, double z, double radius = 0) =>
            Fixed(new nearcast_view { radius = radius, scope = scope, has_own_scope = 1 }, new Double3(x, y, z));

        /// <summary>A copy that sees these layers in place of the observer's, as a detector does. 0 is the observer's.</summary>
        /// <remarks>What only this view can see gets no margin and no linger.</remarks>
        public ObserverView WithLayers(uint layers)
        {
            nearcast_view copy = view;
            copy.layers = layers;
            return new ObserverView(copy);
        }

        /// <summary>A copy that multiplies every enter radius, an entity's own included, by 1/256 to 256. That is cut to whole 256ths.</summary>
        public ObserverView WithScale(double scale)
        {
            nearcast_view copy = view;
            // The library reads 0 as "not set", which would show all that a scale of 1 does. It refuses -1, as it should this.
            copy.scale = scale == 0 ? -1 : scale;
            return new ObserverView(copy);
        }

        /// <summary>A copy with a largest enter radius, such as a player's draw distance. 0 is none.</summary>
        public ObserverView WithLimit(double limit)
        {
            nearcast_view copy = view;
            copy.limit = limit;
            return new ObserverView(copy);
        }

        private static unsafe ObserverView Fixed(nearcast_view view, in Double3 point)
        {
            view.is_fixed = 1;
            *(Double3*)view.position = point;
            return new ObserverView(view);
        }
    }
}
