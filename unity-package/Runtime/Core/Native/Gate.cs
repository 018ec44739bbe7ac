using System.Runtime.CompilerServices;
using System.Threading;

namespace Nearcast.Native
{
    /// <summary>A lock for code that runs none of the user's. A monitor would cost as much as the call that it guards.</summary>
    internal struct Gate
    {
        private int isHeld;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Enter()
        {
            if (Interlocked.CompareExchange(ref isHeld, 1, 0) != 0) Wait();
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Exit() => Volatile.Write(ref isHeld, 0);

        private void Wait()
        {
            var wait = default(SpinWait);
            do wait.SpinOnce();
            while (Interlocked.CompareExchange(ref isHeld, 1, 0) != 0);
        }
    }
}
