using System;
using System.Collections.Generic;
using UnityEngine;

namespace Nearcast
{
    /// <summary>A client's side of the transform components, for one connection. It needs no native library.</summary>
    internal sealed unsafe class TransformReceiver
    {
        // An update may overtake its object's spawn, and is kept this long for it.
        private const double SecondsKept = 30;

        private readonly Dictionary<uint, TransformTrack> byId = new();
        private readonly List<TransformTrack> tracks = new();
        private readonly Stack<TransformTrack> spare = new();
        private readonly (long Tick, ulong Packets)[] arrivals = new (long, ulong)[8];
        private readonly byte[] answer = new byte[Wire.AnswerBytes];
        private long latestTick, latestMilliseconds, latestWhole;
        private uint earlierWhole;
        private double clockOffset = double.NaN, lastFrame;
        private bool hasTick, owesAnswer;

        /// <summary>Starts to move a transform. <paramref name="payload"/> is from <see cref="TransformSender.WriteSpawn"/>.</summary>
        public void Spawn(uint networkId, Transform transform, ArraySegment<byte> payload)
        {
            if (payload.Count != Wire.SpawnBytes) return;
            fixed (byte* first = &payload.Array[payload.Offset])
            {
                byte* next = first;
                long tick = TickOf(Wire.Read(ref next));
                byte tag = *next++;
                SentPose pose = default;
                pose.Read(ref next, PoseFields.All);
                TrackOf(networkId).Spawn(transform, tick, tag, pose);
            }
        }

        /// <summary>Stops moving a transform, unless another has taken its id.</summary>
        public void Despawn(uint networkId, Transform transform)
        {
            if (byId.TryGetValue(networkId, out TransformTrack track) && ReferenceEquals(track.Transform, transform)) track.Transform = null;
        }

        /// <summary>Takes one packet. One that is malformed is dropped whole, and so is sent again.</summary>
        public void Receive(ArraySegment<byte> packet)
        {
            if (packet.Count < Wire.PacketHeader) return;
            fixed (byte* first = &packet.Array[packet.Offset])
            {
                byte* next = first, end = first + packet.Count;
                (uint tickBits, uint timeBits, int number, int count) = (Wire.Read(ref next), Wire.Read(ref next), *next++, *next++);
                if (number >= count || count > Wire.MostPackets || !IsWhole(next, end)) return;
                (long tick, double time) = (TickOf(tickBits), TimeOf(timeBits));
                while (next < end)
                {
                    uint networkId = Wire.Read(ref next);
                    byte tag = *next++;
                    SentPose pose = default;
                    pose.Read(ref next, (PoseFields)tag);
                    TrackOf(networkId).Update(tick, tag, pose, time, Time.unscaledTimeAsDouble - clockOffset);
                }
                Count(tick, number, count);
            }
        }

        /// <summary>Moves the transforms. Call it once a frame, and send what it returns, if anything, unreliably to <see cref="TransformSender.Acknowledge"/>.</summary>
        public ArraySegment<byte> Update()
        {
            double now = Time.unscaledTimeAsDouble, seconds = now - lastFrame;
            lastFrame = now;
            for (int i = tracks.Count - 1; i >= 0; i--)
            {
                TransformTrack track = tracks[i];
                if (track.Transform != null)
                {
                    track.LastUsed = now;
                    track.Play(now - clockOffset, seconds);
                }
                else if (now - track.LastUsed > SecondsKept)
                {
                    byId.Remove(track.NetworkId);
                    spare.Push(track);
                    tracks[i] = tracks[tracks.Count - 1];
                    tracks.RemoveAt(tracks.Count - 1);
                }
            }
            fixed (byte* first = answer) Wire.Write(Wire.Write(first, (uint)latestWhole), earlierWhole);
            var result = new ArraySegment<byte>(answer, 0, owesAnswer ? answer.Length : 0);
            owesAnswer = false;
            return result;
        }

        private static bool IsWhole(byte* next, byte* end)
        {
            while (end - next >= Wire.UpdateHeader) next += Wire.UpdateHeader + SentPose.BytesOf((PoseFields)next[Wire.UpdateHeader - 1]);
            return next == end;
        }

        private TransformTrack TrackOf(uint networkId)
        {
            if (!byId.TryGetValue(networkId, out TransformTrack track))
            {
                track = spare.Count > 0 ? spare.Pop() : new TransformTrack();
                track.Reset(networkId);
                byId.Add(networkId, track);
                tracks.Add(track);
            }
            track.LastUsed = Time.unscaledTimeAsDouble;
            return track;
        }

        private long TickOf(uint bits)
        {
            (latestTick, hasTick) = (hasTick ? Wire.Unwrap(bits, latestTick) : bits, true);
            return latestTick;
        }

        /// <summary>The quickest packets say most about the server's clock, so slow ones move the estimate only a little.</summary>
        private double TimeOf(uint bits)
        {
            latestMilliseconds = Wire.Unwrap(bits, latestMilliseconds);
            double time = latestMilliseconds / 1000.0, offset = Time.unscaledTimeAsDouble - time;
            clockOffset = offset > clockOffset ? clockOffset + (offset - clockOffset) / 16 : offset;
            return time;
        }

        /// <summary>A tick is answered once all of its packets have come.</summary>
        private void Count(long tick, int number, int count)
        {
            ref (long Tick, ulong Packets) arrival = ref arrivals[tick & (arrivals.Length - 1)];
            arrival = (tick, (arrival.Tick == tick ? arrival.Packets : 0) | 1UL << number);
            if (arrival.Packets != ulong.MaxValue >> (Wire.MostPackets - count)) return;
            long ahead = tick - latestWhole;
            if (ahead > 0) (earlierWhole, latestWhole) = (ahead > 32 ? 0 : (uint)(((ulong)earlierWhole << 1 | 1) << (int)(ahead - 1)), tick);
            else if (ahead is < 0 and >= -32) earlierWhole |= 1u << (int)(-ahead - 1);
            owesAnswer = true;
        }
    }
}
