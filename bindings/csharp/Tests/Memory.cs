using System;
using System.Threading;
using NUnit.Framework;

namespace Nearcast.Tests
{
    internal static class Memory
    {
        /// <summary>The managed bytes that a tick allocates, once its buffers have grown.</summary>
        public static long AllocatedBy(Action tick)
        {
            for (int warmUp = 0; warmUp < 20; warmUp++) tick();
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int round = 0; round < 20; round++) tick();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        /// <summary>Runs code on a thread of its own. Mono takes any word on a live stack for a reference.</summary>
        public static void OffStack(Action action)
        {
            Exception failure = null;
            var thread = new Thread(() =>
            {
                try
                {
                    action();
                }
                catch (Exception exception)
                {
                    failure = exception;
                }
            });
            thread.Start();
            thread.Join();
            Assert.IsNull(failure);
        }

        /// <summary>Collects garbage until something holds, or plainly never will.</summary>
        public static bool CollectUntil(Func<bool> holds)
        {
            for (int attempt = 0; attempt < 20; attempt++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
                if (holds()) return true;
                Thread.Sleep(10);
            }
            return false;
        }

        /// <summary>The native objects that are left once all garbage is gone.</summary>
        public static long SettledObjectCount()
        {
            long count = -1;
            CollectUntil(() => count == (count = NearcastLibrary.LiveObjectCount));
            return count;
        }
    }
}
