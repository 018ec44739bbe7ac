using System.Text;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The square that a picture's overview shows. The default fits everything but far outliers.</summary>
    public readonly unsafe struct PictureArea
    {
        private readonly double centerX, centerZ, span;

        /// <summary>A square of width <paramref name="span"/>. In a world of x and y, pass y as z.</summary>
        public PictureArea(double centerX, double centerZ, double span)
        {
            this.centerX = centerX;
            this.centerZ = centerZ;
            this.span = span;
        }

        internal delegate void Drawing(nearcast_picture_options options, byte* svg, nuint* count);

        internal string Draw(Drawing drawing)
        {
            nearcast_picture_options options;
            Status.Check(nearcast_picture_options_init(&options, (nuint)sizeof(nearcast_picture_options)));
            options.center[0] = centerX;
            options.center[1] = centerZ;
            options.span = span;
            fixed (byte* svg = new byte[NEARCAST_PICTURE_CAPACITY])
            {
                nuint count;
                drawing(options, svg, &count);
                return Encoding.UTF8.GetString(svg, (int)count - 1);
            }
        }
    }
}
