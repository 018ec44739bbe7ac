using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Keeps transforms in an index, and finds those in the regions near a point.</summary>
    public sealed class Neighbourhood : MonoBehaviour
    {
        private readonly InterestGrid grid = new(64);
        private readonly List<Transform> tracked = new();
        private readonly List<ulong> nearby = new();
        private ulong[] ids = new ulong[16], regions = new ulong[16];
        private Vector3[] positions = new Vector3[16];
        private InterestIndex<Transform> index;

        public void Track(Transform target)
        {
            int row = tracked.Count;
            if (row == ids.Length)
            {
                Array.Resize(ref ids, 2 * row);
                Array.Resize(ref regions, 2 * row);
                Array.Resize(ref positions, 2 * row);
            }
            ids[row] = (ulong)row + 1;
            index.Add(ids[row], grid.RegionOf(target.position), target);
            tracked.Add(target);
        }

        public void FindNear(Vector3 point, float radius, List<Transform> found)
        {
            nearby.Clear();
            grid.CollectDisc(point, radius, nearby);
            foreach (ulong region in nearby)
                foreach (var entry in index.Region(region))
                    found.Add(entry.Value);
        }

        private void Awake() => index = new InterestIndex<Transform>();

        private void OnDestroy() => index.Dispose();

        private void LateUpdate()
        {
            int count = tracked.Count;
            for (int i = 0; i < count; i++) positions[i] = tracked[i].position;
            grid.RegionOfBatch(positions.AsSpan(0, count), regions.AsSpan(0, count));
            index.MoveBatch(ids.AsSpan(0, count), regions.AsSpan(0, count));
        }
    }
}
