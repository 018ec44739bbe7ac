using UnityEngine;

namespace Nearcast
{
    /// <summary>The server's side of one transform component.</summary>
    internal sealed class SyncedTransform
    {
        public readonly TrackedObject Object;
        public readonly uint NetworkId;

        /// <summary>As of the last tick.</summary>
        public SentPose Pose;

        /// <summary>Some client got it outside a tick, with values that no touch accounts for.</summary>
        public bool IsOutOfDate;

        public int Row;
        public uint Teleports;

        private readonly Transform transform;
        private Quaternion rotation;
        private uint sentTeleports;

        public SyncedTransform(TrackedObject item, uint networkId)
        {
            (Object, NetworkId, transform) = (item, networkId, item.Transform);
            Sample();
        }

        /// <summary>Reads the transform, and returns the fields to send again.</summary>
        public PoseFields Sample()
        {
            PoseFields fields = IsOutOfDate ? PoseFields.All : Teleports != sentTeleports ? PoseFields.Position : 0;
            (IsOutOfDate, sentTeleports) = (false, Teleports);
            if (Copy(transform.localPosition, ref Pose.Position)) fields |= PoseFields.Position;
            if (Copy(transform.localScale, ref Pose.Scale)) fields |= PoseFields.Scale;
            Quaternion now = transform.localRotation;
            if (now.x == rotation.x && now.y == rotation.y && now.z == rotation.z && now.w == rotation.w) return fields;
            uint former = Pose.Rotation;
            (rotation, Pose.Rotation) = (now, SentPose.Pack(now));
            return Pose.Rotation != former ? fields | PoseFields.Rotation : fields;
        }

        /// <summary>The transform as it is now, which the next tick sends if it differs from the last.</summary>
        public SentPose Peek()
        {
            SentPose now = Pose;
            now.Rotation = SentPose.Pack(transform.localRotation);
            IsOutOfDate |= Copy(transform.localPosition, ref now.Position) | Copy(transform.localScale, ref now.Scale) | now.Rotation != Pose.Rotation;
            return now;
        }

        /// <summary>A value that is not finite is not copied, so a client keeps the last good one.</summary>
        private static bool Copy(Vector3 from, ref Vector3 to)
        {
            if ((from.x == to.x && from.y == to.y && from.z == to.z) || (from.x + from.y + from.z) * 0 != 0) return false;
            to = from;
            return true;
        }
    }
}
