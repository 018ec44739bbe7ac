using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>What a client knows of one transform, and how far it has played that.</summary>
    internal sealed class TransformTrack
    {
        private const double LongestGap = 1, LeastMargin = 0.05;

        public uint NetworkId;

        /// <summary>Null while the object is not spawned.</summary>
        public Transform Transform;

        /// <summary>When it last had news or an object, by the client's clock.</summary>
        public double LastUsed;

        private readonly (double Time, SentPose Pose)[] samples = new (double, SentPose)[8];
        private Transform parent;
        private SentPose latest;
        private long positionDate, rotationDate, scaleDate;
        private int count, teleports;
        private double playhead, gap, lastTime;

        /// <summary>It plays this far behind the server, so that the next sample has usually come by the time it is needed.</summary>
        private double Delay => gap + Math.Max(LeastMargin, gap / 2);

        public void Reset(uint networkId)
        {
            (NetworkId, Transform, parent, gap, lastTime) = (networkId, null, null, 0.1, double.MinValue);
            positionDate = rotationDate = scaleDate = long.MinValue;
        }

        /// <summary>A spawn is dated between its tick and the next, so an update that overtook it stays.</summary>
        public void Spawn(Transform transform, long tick, byte tag, in SentPose pose)
        {
            Merge(2 * tick + 1, tag, pose);
            Transform = transform;
            Jump();
        }

        /// <summary>Takes an update that was sent at <paramref name="time"/>. Both times are by the server's clock.</summary>
        public void Update(long tick, byte tag, in SentPose pose, double time, double now)
        {
            int formerTeleports = teleports;
            if (!Merge(2 * tick, tag, pose) || Transform == null) return;
            if (time > lastTime && time - lastTime < LongestGap) gap += (time - lastTime - gap) / 4;
            lastTime = Math.Max(time, lastTime);
            if (teleports != formerTeleports || Transform.parent != parent)
            {
                Jump();
                return;
            }
            // After a rest it sets off from where it stands.
            if (count == 1) samples[0].Time = playhead = Math.Min(now - Delay, time - gap / 2);
            double newest = samples[count - 1].Time;
            if (count < samples.Length && time > newest) count++;
            samples[count - 1] = (Math.Max(time, newest), latest);
        }

        public void Play(double now, double seconds)
        {
            // Samples from under another parent mean nothing here.
            if (Transform.parent != parent) Jump();
            if (count == 1) return;
            double behind = now - Delay - playhead;
            playhead += behind > LongestGap ? behind : seconds * Math.Clamp(1 + 2 * (behind - seconds), 0.5, 1.5);
            int passed = 0;
            while (passed + 1 < count && samples[passed + 1].Time <= playhead) passed++;
            Array.Copy(samples, passed, samples, 0, count -= passed);
            if (count == 1) Place(latest, latest, 0);
            else Place(samples[0].Pose, samples[1].Pose, (float)((playhead - samples[0].Time) / (samples[1].Time - samples[0].Time)));
        }

        /// <summary>Takes the fields that are newer than those it has, and returns whether any is.</summary>
        private bool Merge(long date, byte tag, in SentPose pose)
        {
            bool hasPosition = IsNews(PoseFields.Position, ref positionDate);
            bool hasRotation = IsNews(PoseFields.Rotation, ref rotationDate);
            bool hasScale = IsNews(PoseFields.Scale, ref scaleDate);
            if (hasPosition) (latest.Position, teleports) = (pose.Position, tag >> Wire.TeleportShift);
            if (hasRotation) latest.Rotation = pose.Rotation;
            if (hasScale) latest.Scale = pose.Scale;
            return hasPosition || hasRotation || hasScale;

            bool IsNews(PoseFields field, ref long known)
            {
                // Two spawns may come between two ticks, and the later is the newer.
                if (((PoseFields)tag & field) == 0 || date < known || (date == known && date % 2 == 0)) return false;
                known = date;
                return true;
            }
        }

        private void Jump()
        {
            (parent, count) = (Transform.parent, 1);
            samples[0].Pose = latest;
            Place(latest, latest, 0);
        }

        private void Place(in SentPose from, in SentPose to, float share)
        {
            Transform.localPosition = Vector3.Lerp(from.Position, to.Position, share);
            Transform.localRotation = Quaternion.Slerp(SentPose.Unpack(from.Rotation), SentPose.Unpack(to.Rotation), share);
            Transform.localScale = Vector3.Lerp(from.Scale, to.Scale, share);
        }
    }
}
