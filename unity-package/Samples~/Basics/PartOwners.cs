using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Gathers the buildings and parts placed in a frame, and tells each part its owner at the frame's end.</summary>
    public sealed class PartOwners : MonoBehaviour
    {
        private readonly List<OwnerCandidate> buildings = new();
        private readonly List<OwnerDefinition> parts = new();
        private readonly List<Action<ulong>> setOwners = new();
        private FindOwnersSystem system;

        public void PlaceBuilding(ulong entity, ulong prefab, Transform place) =>
            buildings.Add(UnityOwners.Candidate(entity, prefab, place.position, place.rotation));

        public void PlacePart(ulong ownerPrefab, Transform ownerPlace, Action<ulong> setOwner)
        {
            parts.Add(UnityOwners.Definition(ownerPrefab, ownerPlace.position, ownerPlace.rotation));
            setOwners.Add(setOwner);
        }

        private void Awake() => system = new FindOwnersSystem();

        private void OnDestroy() => system.Dispose();

        private void LateUpdate()
        {
            if (parts.Count > 0)
            {
                var results = new OwnerResult[parts.Count];
                system.Update(buildings.ToArray(), parts.ToArray(), results);
                for (int i = 0; i < results.Length; i++) setOwners[i](results[i].Owner);
            }
            // A part is tried once, matched or not.
            buildings.Clear();
            parts.Clear();
            setOwners.Clear();
        }
    }
}
