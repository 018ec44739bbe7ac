using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>Draws one scope from above, as SVG. An observer other than 0 adds a close-up, and picks the scope.</summary>
        public string Picture(ulong observer = 0, ulong scope = 0, PictureArea area = default) =>
            area.Draw((options, svg, count) =>
            {
                options.observer = observer;
                options.scope = scope;
                Check(nearcast_world_picture(handle, &options, svg, NEARCAST_PICTURE_CAPACITY, count));
            });
    }
}
