using System;
using System.Threading.Tasks;

namespace Unity.Burst
{
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class BurstCompileAttribute : Attribute
    {
    }
}

namespace Unity.Jobs
{
    public interface IJobParallelFor
    {
        void Execute(int index);
    }

    public readonly struct JobHandle
    {
        private readonly Task work;

        internal JobHandle(Task work) => this.work = work;

        public void Complete() => work.Wait();
    }

    public static class IJobParallelForExtensions
    {
        public static JobHandle Schedule<T>(this T jobData, int arrayLength, int innerloopBatchCount) where T : struct, IJobParallelFor =>
            new(Task.Run(() => Parallel.For(0, arrayLength, index => jobData.Execute(index))));
    }
}
