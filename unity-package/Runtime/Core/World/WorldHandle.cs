using System.Runtime.InteropServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A <see cref="World"/> as one integer, for Burst jobs. It returns statuses and never throws, even once the world is gone.</summary>
    public readonly unsafe struct WorldHandle
    {
        private readonly ulong bits;

        internal WorldHandle(ulong bits) => this.bits = bits;

        /// <summary>Moves entities, and counts the bad rows that it skips.</summary>
        /// <param name="ids">One id for each row.</param>
        /// <param name="positions">The x, y and z of each row: an array of <c>Vector3</c> or <c>float3</c>.</param>
        /// <param name="count">How many rows both arrays have.</param>
        /// <param name="skipped">How many of them were bad.</param>
        public NearcastStatus SetPositions(ulong* ids, float* positions, int count, out int skipped)
        {
            nearcast_batch_report report = default;
            int status = NativeMethods.FlatSetPositions(bits, ids, sizeof(ulong), positions, 3 * sizeof(float), (nuint)count, &report);
            skipped = (int)report.skipped;
            return (NearcastStatus)status;
        }

        /// <summary>Begins a split tick, which <see cref="World.EndTick"/> ends.</summary>
        public NearcastStatus BeginTick(int parts) => (NearcastStatus)NativeMethods.FlatBeginTick(bits, (uint)parts);

        /// <inheritdoc cref="World.RunPart"/>
        public NearcastStatus RunPart(int part) => (NearcastStatus)NativeMethods.FlatRunPart(bits, (uint)part);
    }
}

namespace Nearcast.Native
{
    // Burst can call an import that takes only numbers and pointers to them, so these name no struct.
    internal static unsafe partial class NativeMethods
    {
        [DllImport(__DllName, EntryPoint = "nearcast_world_set_positions_f32", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern int FlatSetPositions(ulong world, ulong* ids, nuint idStride, float* positions, nuint stride, nuint count, void* report);

        [DllImport(__DllName, EntryPoint = "nearcast_world_begin_tick", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern int FlatBeginTick(ulong world, uint parts);

        [DllImport(__DllName, EntryPoint = "nearcast_world_run_part", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern int FlatRunPart(ulong world, uint part);
    }
}
