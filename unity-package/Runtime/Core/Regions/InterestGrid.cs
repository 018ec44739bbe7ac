using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>How space is cut into regions, each with a 64-bit key that is the same on every machine.</summary>
    /// <remarks>Keys and geometry throw <see cref="ArgumentException"/> on a grid that is not valid, and for NaN on an axis in use.</remarks>
    public readonly unsafe partial struct InterestGrid : IEquatable<InterestGrid>
    {
        /// <summary>The lowest coordinate of a key.</summary>
        public const int MinCoordinate = -(1 << (CoordinateBits - 1));

        /// <summary>The highest coordinate of a key.</summary>
        public const int MaxCoordinate = (1 << (CoordinateBits - 1)) - 1;

        /// <summary>How many cells wide a far region is.</summary>
        public const int FarScale = 32;

        /// <summary>The bit that marks a far key.</summary>
        public const ulong FarBit = 1UL << 63;

        private const int CoordinateBits = 21;

        /// <summary>A region's size on one axis.</summary>
        public readonly double EdgeX, EdgeY, EdgeZ;

        /// <summary>Where region 0 starts on one axis.</summary>
        public readonly double OffsetX, OffsetY, OffsetZ;

        /// <summary>Whether regions are columns of endless height, so that no height is ever read. See <see cref="UpAxis"/>.</summary>
        public readonly bool Planar;

        /// <summary>A grid with one edge for all axes, and region 0 at the origin.</summary>
        public InterestGrid(double edge, bool planar = true) : this(edge, edge, edge, 0, 0, 0, planar)
        {
        }

        /// <summary>Stores what it is given. See <see cref="IsValid"/>.</summary>
        public InterestGrid(double edgeX, double edgeY, double edgeZ, double offsetX, double offsetY, double offsetZ, bool planar)
        {
            (EdgeX, EdgeY, EdgeZ) = (edgeX, edgeY, edgeZ);
            (OffsetX, OffsetY, OffsetZ) = (offsetX, offsetY, offsetZ);
            Planar = planar;
        }

        internal InterestGrid(in nearcast_grid grid)
            : this(grid.edge.x, grid.edge.y, grid.edge.z, grid.offset.x, grid.offset.y, grid.offset.z, grid.planar != 0)
        {
        }

        /// <summary>Whether, on each axis in use, the edge is finite and above 0 and the offset is finite.</summary>
        public bool IsValid
        {
            get
            {
                nearcast_grid grid = ToNative();
                uint valid;
                Status.Check(nearcast_grid_is_valid(&grid, &valid));
                return valid != 0;
            }
        }

        /// <summary>The axis along which the columns stand: Z if the grid is planar and <see cref="EdgeZ"/> is infinite, and otherwise Y.</summary>
        public UpAxis UpAxis => Planar && double.IsPositiveInfinity(EdgeZ) ? UpAxis.Z : UpAxis.Y;

        /// <summary>A grid that lines up with the cubic cells in which a game streams its world.</summary>
        public static InterestGrid Resolve(in InterestSettings settings, double worldCellSize = 0, bool cellsCentred = false) =>
            Resolve(settings, worldCellSize, worldCellSize, worldCellSize, cellsCentred);

        /// <summary>A grid that lines up with a game's cells. A cell of 0 or less leaves that axis at the edge wanted.</summary>
        public static InterestGrid Resolve(in InterestSettings settings, double worldCellX, double worldCellY, double worldCellZ, bool cellsCentred)
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_grid grid;
            Status.Check(nearcast_grid_resolve(
                &grid, settings.CellSize, settings.Planar ? 1u : 0u, worldCellX, worldCellY, worldCellZ, cellsCentred ? 1u : 0u));
            return new InterestGrid(grid);
        }

        /// <summary>The edge near <paramref name="wanted"/> that divides <paramref name="cell"/> evenly.</summary>
        public static double SnapEdge(double wanted, double cell)
        {
            NearcastLibrary.EnsureLoaded();
            double edge;
            Status.Check(nearcast_grid_snap_edge(wanted, cell, &edge));
            return edge;
        }

        /// <summary>The near key with these coordinates. One that is out of range wraps.</summary>
        public static ulong PackRegion(int x, int y, int z) => Field(x) << 2 * CoordinateBits | Field(y) << CoordinateBits | Field(z);

        /// <summary>The coordinates of an unsalted key. Those of a far key count blocks of <see cref="FarScale"/> cells.</summary>
        public static void UnpackRegion(ulong region, out int x, out int y, out int z) =>
            (x, y, z) = (Coordinate(region >> 2 * CoordinateBits), Coordinate(region >> CoordinateBits), Coordinate(region));

        /// <summary>Whether an unsalted key lies beyond the cells that a near key can count.</summary>
        public static bool IsFar(ulong region) => (region & FarBit) != 0;

        /// <summary>Whether all seven fields are equal.</summary>
        public static bool operator ==(InterestGrid left, InterestGrid right) => left.Equals(right);

        /// <summary>Whether any of the seven fields differs.</summary>
        public static bool operator !=(InterestGrid left, InterestGrid right) => !left.Equals(right);

        /// <summary>The same grid, with its columns standing along an axis. One that is not planar treats all axes alike, and does not change.</summary>
        /// <remarks>Whatever carries a grid's seven fields carries its up axis too. When Y becomes up again, Z takes the edge of Y.</remarks>
        public InterestGrid WithUpAxis(UpAxis upAxis)
        {
            nearcast_grid grid = ToNative();
            Status.Check(nearcast_grid_set_up_axis(&grid, unchecked((uint)upAxis)));
            return new InterestGrid(grid);
        }

        /// <summary>Whether two machines use the same grid, allowing for a trip through <c>float</c>. NaN matches nothing.</summary>
        public bool Matches(in InterestGrid other, double tolerance = NEARCAST_GRID_TOLERANCE)
        {
            nearcast_grid ours = ToNative(), theirs = other.ToNative();
            uint matches;
            Status.Check(nearcast_grid_matches(&ours, &theirs, tolerance, &matches));
            return matches != 0;
        }

        /// <summary>Whether all seven fields are equal.</summary>
        public bool Equals(InterestGrid other) =>
            (EdgeX, EdgeY, EdgeZ, OffsetX, OffsetY, OffsetZ, Planar)
            == (other.EdgeX, other.EdgeY, other.EdgeZ, other.OffsetX, other.OffsetY, other.OffsetZ, other.Planar);

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is InterestGrid other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(EdgeX, EdgeY, EdgeZ, OffsetX, OffsetY, OffsetZ, Planar);

        /// <summary>The edges and offsets, as in <c>grid(64x64x64 @ 0,0,0, planar)</c>.</summary>
        public override string ToString() =>
            FormattableString.Invariant($"grid({EdgeX}x{EdgeY}x{EdgeZ} @ {OffsetX},{OffsetY},{OffsetZ}{(Planar ? ", planar" : "")})");

        /// <summary>Also loads the library, since a call always follows.</summary>
        internal nearcast_grid ToNative()
        {
            NearcastLibrary.EnsureLoaded();
            return new nearcast_grid
            {
                edge = { x = EdgeX, y = EdgeY, z = EdgeZ },
                offset = { x = OffsetX, y = OffsetY, z = OffsetZ },
                planar = Planar ? 1u : 0u,
            };
        }

        private static ulong Field(int coordinate) => (uint)(coordinate & ((1 << CoordinateBits) - 1));

        private static int Coordinate(ulong field) => unchecked((int)field) << (32 - CoordinateBits) >> (32 - CoordinateBits);
    }
}
