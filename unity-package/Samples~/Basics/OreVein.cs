using System;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>A spawner in FishMMO's style: it keeps its own timer, and the scheduler visits it while that runs.</summary>
    public sealed class OreVein : MonoBehaviour, IObjectSpawner
    {
        private float refillTime;

        public bool HasOre { get; private set; } = true;

        public int SchedulerIndex { get; set; } = ObjectSpawnerScheduler.NotActive;

        public bool HasRespawnWork() => !HasOre;

        public void RunScheduledRespawn(DateTime nowUtc, float nowTime) => HasOre = nowTime >= refillTime;

        public void Mine()
        {
            HasOre = false;
            refillTime = Time.time + 30;
            ObjectSpawnerScheduler.Refresh(this);
        }

        private void OnDestroy() => ObjectSpawnerScheduler.Unregister(this);
    }
}
