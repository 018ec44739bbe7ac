using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The settings of a <see cref="World"/>, which are fixed at its creation.</summary>
    public sealed unsafe class WorldOptions
    {
        internal nearcast_world_options Native;

        /// <summary>The defaults.</summary>
        public WorldOptions()
        {
            NearcastLibrary.EnsureLoaded();
            fixed (nearcast_world_options* options = &Native) Status.Check(nearcast_world_options_init(options, (nuint)sizeof(nearcast_world_options)));
        }

        /// <summary>The axes along which distance is measured. The default is <see cref="WorldAxes.XZ"/>.</summary>
        public WorldAxes Axes { get => (WorldAxes)Native.axes; set => Native.axes = (uint)value; }

        /// <summary>Steps are 2^-precision units, and the world reaches 2^30 of them each way. From -16 to 16; the default, 6, is 1.6 cm in metres.</summary>
        public int Precision { get => Native.precision; set => Native.precision = value; }

        /// <summary>The enter radius where neither entity nor focus has one. The default is 120.</summary>
        public double Radius { get => Native.radius; set => Native.radius = value; }

        /// <summary>How far beyond the enter radius a held entity is kept. The default is 16.</summary>
        public double Margin { get => Native.margin; set => Native.margin = value; }

        /// <summary>For how many ticks an entity is kept beyond the margin: up to 65,535, by default 0. Past twice the leave radius, it leaves at once.</summary>
        public int Linger { get => (int)Native.linger; set => Native.linger = Status.Unsigned(value, nameof(Linger)); }

        /// <summary>The width of the grid's cells. The default, 0, follows the radii of the foci. Never changes a result.</summary>
        public double CellSize { get => Native.cell_size; set => Native.cell_size = value; }

        /// <summary>How many threads work on a tick, the caller's included. The default, 1, starts none. Never changes a result.</summary>
        public int ThreadCount { get => (int)Native.threads; set => Native.threads = Status.Unsigned(value, nameof(ThreadCount)); }

        /// <summary>One that <see cref="World.Supports"/>. The default is the fastest.</summary>
        public InstructionSet InstructionSet { get => (InstructionSet)Native.instruction_set; set => Native.instruction_set = (uint)value; }

        /// <summary>A tick that would list more enters than this shares them between the observers that have arrivals, as a budget. The default is 2^25.</summary>
        /// <remarks>Claims and whole ships can exceed it.</remarks>
        public uint MaxEnters { get => Native.max_enters; set => Native.max_enters = value; }
    }
}
