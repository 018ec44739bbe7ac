using System;

namespace Nearcast
{
    /// <summary>A spawner that <see cref="ObjectSpawnerScheduler"/> visits while it has work.</summary>
    public interface IObjectSpawner
    {
        /// <summary>Starts as <see cref="ObjectSpawnerScheduler.NotActive"/>. Only the scheduler writes it.</summary>
        int SchedulerIndex { get; set; }

        /// <summary>Whether it waits to spawn something. This must be cheap, and have no side effects.</summary>
        bool HasRespawnWork();

        /// <summary>One visit. It may call anything on the scheduler but a tick.</summary>
        void RunScheduledRespawn(DateTime nowUtc, float nowTime);
    }
}
