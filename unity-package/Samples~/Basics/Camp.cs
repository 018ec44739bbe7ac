using System;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Keeps three wolves alive. One queue serves any number of camps; this one has just the one.</summary>
    public sealed class Camp : MonoBehaviour
    {
        private const ulong CampId = 1;

        private RespawnQueue queue;

        public int Wolves { get; private set; }

        private static TimeSpan Now => TimeSpan.FromSeconds(Time.timeAsDouble);

        /// <summary>Two arrows may kill one wolf in the same frame. Its id makes that one death.</summary>
        public void OnWolfDied(ulong wolfId)
        {
            if (queue.DespawnedObject(CampId, wolfId)) Wolves--;
        }

        private void Awake()
        {
            queue = new RespawnQueue(seed: 1, Now);
            queue.Add(new SpawnerSettings(CampId, cap: 3, delayMin: TimeSpan.FromSeconds(5), delayMax: TimeSpan.FromSeconds(10)));
        }

        private void Update()
        {
            foreach (Respawn due in queue.Tick(Now, budget: 20))
                Wolves += due.Count;
        }

        private void OnDestroy() => queue.Dispose();
    }
}
