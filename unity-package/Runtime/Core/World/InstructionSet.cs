using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The instructions that a world measures with. They never change a result.</summary>
    public enum InstructionSet
    {
        /// <summary>The fastest that the processor has.</summary>
        Auto = (int)NEARCAST_INSTRUCTION_SET_AUTO,
        /// <summary>Plain code, which runs anywhere.</summary>
        Portable = (int)NEARCAST_INSTRUCTION_SET_PORTABLE,
        /// <summary>On every x86-64 processor.</summary>
        Sse2 = (int)NEARCAST_INSTRUCTION_SET_SSE2,
        /// <summary>On most x86-64 processors since 2013.</summary>
        Avx2 = (int)NEARCAST_INSTRUCTION_SET_AVX2,
        /// <summary>On every 64-bit Arm processor.</summary>
        Neon = (int)NEARCAST_INSTRUCTION_SET_NEON,
    }
}
