using UnityEngine;

namespace Nearcast
{
    /// <summary>Makes the rows of <see cref="FindOwnersSystem"/> from Unity's types.</summary>
    public static class UnityOwners
    {
        /// <inheritdoc cref="OwnerCandidate.FromTransform"/>
        public static OwnerCandidate Candidate(ulong entity, ulong prefab, Vector3 position, Quaternion rotation, bool temp = false) =>
            OwnerCandidate.FromTransform(entity, prefab, position.ToFloat3(), rotation.ToFloat4(), temp);

        /// <inheritdoc cref="OwnerCandidate.FromCurve"/>
        public static OwnerCandidate CurveCandidate(ulong entity, ulong prefab, Vector3 start, Vector3 end, bool temp = false) =>
            OwnerCandidate.FromCurve(entity, prefab, start.ToFloat3(), end.ToFloat3(), temp);

        /// <summary>Describes an owner by its position and rotation.</summary>
        public static OwnerDefinition Definition(ulong prefab, Vector3 position, Quaternion rotation, bool temp = false, ulong currentOwner = 0) =>
            new(prefab, position.ToFloat3(), rotation.ToFloat4(), temp, currentOwner);

        /// <inheritdoc cref="OwnerDefinition.ForCurve"/>
        public static OwnerDefinition CurveDefinition(ulong prefab, Vector3 start, Vector3 end, bool temp = false, ulong currentOwner = 0) =>
            OwnerDefinition.ForCurve(prefab, start.ToFloat3(), end.ToFloat3(), temp, currentOwner);
    }
}
