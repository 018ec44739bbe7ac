using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class RegionPublisher
    {
        /// <summary>Draws an index's regions and who wants them, as SVG, with a close-up of one gateway unless that is -1.</summary>
        public string Picture<T>(InterestIndex<T> index, InterestGrid grid, int gatewayBit = -1, ulong salt = 0, PictureArea area = default) =>
            area.Draw((options, svg, count) =>
            {
                nearcast_grid nativeGrid = grid.ToNative();
                options.gateway = gatewayBit;
                options.salt = salt;
                Check(nearcast_publisher_picture(handle, Required(index), &nativeGrid, &options, svg, NEARCAST_PICTURE_CAPACITY, count), index);
            });
    }
}
