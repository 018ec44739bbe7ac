using System;
using System.Collections.Generic;
using Nearcast.Native;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Sends each client the transforms that the world's updates list for it.</summary>
    internal sealed unsafe class TransformSender
    {
        private const int PacketPayload = Wire.LargestPacket - Wire.PacketHeader - Wire.LargestUpdate;

        // A loss is usually found sooner, from the answer to a later packet.
        private const double SecondsToAnswer = 1;

        // Bytes that a long frame left unused are not all sent at once.
        private const double MostSecondsSaved = 1;

        // Clients ignore old ticks, so a sender that takes over from another goes on from its numbers.
        private static long latestTick;

        private readonly long ticksBefore = latestTick;
        private readonly NetworkInterest interest;
        private readonly TrackedScene scene;
        private readonly TransformSettings settings;
        private readonly List<SyncedTransform> all = new();
        private readonly List<int> packetStarts = new();
        private readonly byte[] spawn = new byte[Wire.SpawnBytes];
        private readonly UpdateAck[] acks = new UpdateAck[33];
        private SyncedTransform[] bySlot = Array.Empty<SyncedTransform>();
        private ulong[] touchedIds = Array.Empty<ulong>();
        private PoseFields[] touchedFields = Array.Empty<PoseFields>();
        private byte[] packets = Array.Empty<byte>();
        private WorldUpdates<PoseFields> updates;
        private double lastTime, secondsPerTick = 0.1, savedBytes;
        private long tick = latestTick;

        public TransformSender(NetworkInterest interest, TrackedScene scene, TransformSettings settings) =>
            (this.interest, this.scene, this.settings) = (interest, scene, settings);

        /// <summary>Starts to sync a tracked object, under the id by which clients know it. A second call changes only the weight.</summary>
        public void Add(TrackedObject item, uint networkId, int weight)
        {
            if (interest.IsDisposed || !item.IsTracked) return;
            if (updates == null) Start();
            updates.SetWeight(item.Entity, Math.Clamp(weight, 1, 255));
            if (item.Synced != null) return;
            item.Synced = new SyncedTransform(item, networkId) { Row = all.Count };
            all.Add(item.Synced);
            int slot = NetworkWorld.SlotOf(item.Entity);
            Buffers.Reserve(ref bySlot, slot + 1);
            bySlot[slot] = item.Synced;
        }

        public void Remove(TrackedObject item)
        {
            if (item.Synced == null) return;
            SyncedTransform last = all[all.Count - 1];
            all[last.Row = item.Synced.Row] = last;
            all.RemoveAt(all.Count - 1);
            bySlot[NetworkWorld.SlotOf(item.Entity)] = item.Synced = null;
        }

        /// <summary>What a spawn must carry, for <see cref="TransformReceiver.Spawn"/>. It is valid until the next call.</summary>
        public ArraySegment<byte> WriteSpawn(TrackedObject item)
        {
            if (item?.Synced is not SyncedTransform synced) return new ArraySegment<byte>(spawn, 0, 0);
            fixed (byte* first = spawn)
            {
                byte* tag = Wire.Write(first, (uint)tick);
                *tag = Tag(synced, PoseFields.All);
                synced.Peek().Write(tag + 1, PoseFields.All);
            }
            return new ArraySegment<byte>(spawn);
        }

        /// <summary>Takes a client's answer. A false one harms only that client.</summary>
        public void Acknowledge(object connection, ArraySegment<byte> answer)
        {
            if (updates == null || interest.IsDisposed || answer.Count != Wire.AnswerBytes || scene.Find(connection) is not { IsReady: true } client) return;
            long latest;
            uint earlier;
            fixed (byte* first = &answer.Array[answer.Offset])
            {
                byte* next = first;
                (latest, earlier) = (Wire.Unwrap(Wire.Read(ref next), tick), Wire.Read(ref next));
            }
            if (latest > tick || latest <= client.Link.Answered) return;
            int count = (int)Math.Min(acks.Length, latest - client.Link.Answered);
            for (int age = 0; age < count; age++) acks[age] = new UpdateAck(client.Observer, latest - age - ticksBefore, isLost: age > 0 && (earlier >> (age - 1) & 1) == 0);
            updates.Acknowledge(acks.AsSpan(0, count));
            client.Link.Answered = latest;
        }

        /// <summary>Before a tick: says what has changed, and how many bytes each client has earned since the last.</summary>
        public void Prepare()
        {
            tick = ticksBefore + interest.World.Stats.Ticks + 1;
            latestTick = Math.Max(latestTick, tick);
            if (updates == null) return;
            Buffers.Reserve(ref touchedIds, all.Count);
            Buffers.Reserve(ref touchedFields, all.Count);
            int count = 0;
            foreach (SyncedTransform synced in all)
            {
                PoseFields fields = synced.Sample();
                if (fields == 0) continue;
                touchedIds[count] = synced.Object.Entity;
                touchedFields[count++] = fields;
            }
            updates.Touch(touchedIds.AsSpan(0, count), touchedFields.AsSpan(0, count));

            uint earned = EarnBytes();
            int ackTicks = (int)Math.Clamp(SecondsToAnswer / secondsPerTick, 2, World.MaxAckTicks);
            foreach (TrackedClient client in scene.Clients)
            {
                uint bytes = interest.IsLocal(client.Connection) ? 0 : earned;
                if (client.Link.Bytes != bytes || client.Link.AckTicks != ackTicks) updates.SetLink(client.Observer, client.Link.Bytes = bytes, client.Link.AckTicks = ackTicks);
            }
        }

        /// <summary>After a tick, and after its shows.</summary>
        public void Send()
        {
            if (updates == null) return;
            foreach (ObserverUpdates<PoseFields> list in updates.Read())
            {
                // Showing runs the game's own code, which may have dropped the client.
                if (scene.World.ClientOf(list.Observer) is not TrackedClient client) continue;
                int end = Write(client, list.Updates);
                if (end == 0) updates.Acknowledge(list.Observer, list.Tick);
                for (int i = 0; i < packetStarts.Count && !interest.IsDisposed; i++)
                {
                    int start = packetStarts[i];
                    packets[start + Wire.PacketHeader - 1] = (byte)packetStarts.Count;
                    interest.SendTransforms(client.Connection, new ArraySegment<byte>(packets, start, (i + 1 < packetStarts.Count ? packetStarts[i + 1] : end) - start));
                }
            }
        }

        private static byte Tag(SyncedTransform synced, PoseFields fields) => (byte)((uint)fields | synced.Teleports << Wire.TeleportShift);

        private void Start()
        {
            World world = interest.World;
            updates = world.EnableUpdates(new UpdateOptions<PoseFields>
            {
                MovedFields = 0,
                HeaderBytes = Wire.UpdateHeader,
                FieldBytes = { [PoseFields.Position] = SentPose.PositionBytes, [PoseFields.Rotation] = SentPose.RotationBytes, [PoseFields.Scale] = SentPose.ScaleBytes },
            });
            lastTime = Time.unscaledTimeAsDouble;
            float radius = settings.FullRateRadius;
            if (radius > 0 && settings.Problem == null) world.SetTiers(new[] { new UpdateTier(radius, 1), new UpdateTier(2 * radius, 2), new UpdateTier(4 * radius, 4) });
        }

        /// <summary>The world always lists one update, so bytes are saved up until any one fits.</summary>
        private uint EarnBytes()
        {
            double seconds = Math.Clamp(Time.unscaledTimeAsDouble - lastTime, 0, MostSecondsSaved);
            lastTime = Time.unscaledTimeAsDouble;
            secondsPerTick += (Math.Max(seconds, 0.001) - secondsPerTick) / 8;
            savedBytes += Math.Max(0, settings.BytesPerSecond) * seconds;
            double headers = Math.Ceiling(savedBytes / PacketPayload) * Wire.PacketHeader;
            double bytes = Math.Min(savedBytes - headers, Wire.MostPackets * PacketPayload);
            if (bytes < Wire.LargestUpdate) return 0;
            savedBytes = 0;
            return (uint)bytes;
        }

        /// <summary>Writes one client's packets end to end, and returns where the last ends.</summary>
        private int Write(TrackedClient client, ArraySegment<EntityUpdate<PoseFields>> list)
        {
            packetStarts.Clear();
            Buffers.Reserve(ref packets, list.Count * Wire.LargestUpdate + Wire.MostPackets * Wire.PacketHeader);
            EntityUpdate<PoseFields>[] rows = list.Array;
            fixed (byte* first = packets)
            {
                byte* next = first, last = null;
                for (int row = list.Offset, end = row + list.Count; row < end; row++)
                {
                    ulong entity = rows[row].Entity;
                    SyncedTransform synced = bySlot[NetworkWorld.SlotOf(entity)];
                    // The framework may hide by rules of its own what the world holds.
                    if (synced == null || !interest.IsShown(client.Connection, synced.Object)) continue;
                    if (next > last)
                    {
                        last = next + Wire.LargestPacket - Wire.LargestUpdate;
                        packetStarts.Add((int)(next - first));
                        next = Wire.Write(Wire.Write(next, (uint)tick), (uint)(long)(lastTime * 1000));
                        *next = (byte)(packetStarts.Count - 1);
                        next += 2;
                    }
                    PoseFields fields = rows[row].Fields;
                    next = Wire.Write(next, synced.NetworkId);
                    *next = Tag(synced, fields);
                    next = synced.Pose.Write(next + 1, fields);
                }
                return (int)(next - first);
            }
        }
    }
}
