using Unity.Burst;
using Unity.Jobs;

namespace Nearcast.Samples
{
    /// <summary>Runs a world's tick on Unity's job system. It needs the Burst package.</summary>
    public static class TickOnJobs
    {
        public static ResultList<ObserverChange> Tick(World world, int parts)
        {
            world.BeginTick(parts);
            new RunParts { World = world.Handle }.Schedule(parts, 1).Complete();
            return world.EndTick();
        }

        [BurstCompile]
        private struct RunParts : IJobParallelFor
        {
            public WorldHandle World;

            public void Execute(int index) => World.RunPart(index);
        }
    }
}
