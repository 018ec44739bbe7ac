using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Turns what a gateway wants from one worker into the messages that a <see cref="RegionSubscriptionReceiver"/> follows. Use it from one thread at a time.</summary>
    public sealed unsafe class RegionSubscriptionSender : NativeObject
    {
        private readonly nearcast_sender handle;
        private ulong[] packed = Array.Empty<ulong>();

        /// <summary>A sender whose first update is a snapshot.</summary>
        /// <param name="grid">The gateway's grid, which must be valid.</param>
        /// <param name="maxRegionsPerMessage">The most regions that one message adds and removes, or 0 for no limit.</param>
        public RegionSubscriptionSender(in InterestGrid grid, int maxRegionsPerMessage = 0)
            : base(Create(grid, maxRegionsPerMessage), bits => nearcast_sender_destroy(Handle(bits))) => handle = Handle(Bits);

        /// <summary>States all that the gateway wants now. Regions may be in any order and have repeats. A null list counts as empty.</summary>
        /// <returns>How many messages to read and send, in order. It is 0 if nothing has changed.</returns>
        public int Update(List<ulong> regions, List<ulong> fociRegions = null, List<ulong> entities = null)
        {
            Buffers.Reserve(ref packed, (regions?.Count ?? 0) + (fociRegions?.Count ?? 0) + (entities?.Count ?? 0));
            ulong[] buffer = packed;
            int used = 0;
            int regionsAt = Buffers.Pack(regions, buffer, ref used, out nuint regionCount);
            int fociAt = Buffers.Pack(fociRegions, buffer, ref used, out nuint fociCount);
            int entitiesAt = Buffers.Pack(entities, buffer, ref used, out nuint entityCount);
            nuint messages;
            fixed (ulong* lists = buffer)
            {
                Check(nearcast_sender_update(handle, lists + regionsAt, regionCount, lists + fociAt, fociCount, lists + entitiesAt, entityCount, &messages));
            }
            return (int)messages;
        }

        /// <summary>Overwrites <paramref name="msg"/> with one message of the last update. Its lists are reused, so pass the same one each time.</summary>
        public void ReadMessage(int index, ref InterestSubscribeMsg msg)
        {
            nearcast_subscribe_message message;
            nuint count;
            int status;
            ulong[] buffer;
            do
            {
                buffer = packed;
                fixed (ulong* lists = buffer) status = nearcast_sender_read_message(handle, (nuint)index, &message, lists, (nuint)buffer.Length, &count);
            }
            while (MustRetry(status, ref packed, count));

            (msg.Seq, msg.BaseSeq, msg.Flags) = (message.seq, message.base_seq, (InterestSubscribeFlags)message.flags);
            (msg.SetCount, msg.SetHash, msg.Grid) = (message.set_count, message.set_hash, new InterestGrid(message.grid));
            int used = 0;
            Unpack(ref msg.Add, buffer, ref used, message.add_count);
            Unpack(ref msg.Remove, buffer, ref used, message.remove_count);
            Unpack(ref msg.FociRegions, buffer, ref used, message.foci_region_count);
            Unpack(ref msg.Entities, buffer, ref used, message.entity_count);
        }

        /// <summary>Makes the next update send a message even if nothing has changed. Only a later message shows that one was lost.</summary>
        public void RequestHeartbeat() => Check(nearcast_sender_request_heartbeat(handle));

        /// <summary>Makes the next update a snapshot, as a new connection or a new receiver needs.</summary>
        public void RequestSnapshot() => Check(nearcast_sender_request_snapshot(handle));

        /// <summary>Takes the news that the receiver rejected a message, and requests a snapshot unless one has been sent since.</summary>
        /// <param name="seq">The rejected message's <see cref="InterestSubscribeMsg.Seq"/>.</param>
        public void HandleRejection(uint seq) => Check(nearcast_sender_handle_rejection(handle, seq));

        private static nearcast_sender Handle(ulong bits) => new() { bits = bits };

        private static ulong Create(in InterestGrid grid, int maxRegionsPerMessage)
        {
            if (maxRegionsPerMessage < 0) throw new ArgumentOutOfRangeException(nameof(maxRegionsPerMessage), "must not be negative");
            NearcastLibrary.EnsureLoaded();
            nearcast_grid native = grid.ToNative();
            nearcast_sender sender;
            Status.Check(nearcast_sender_create(&native, (nuint)maxRegionsPerMessage, &sender));
            return sender.bits;
        }

        private static void Unpack(ref List<ulong> list, ulong[] buffer, ref int used, nuint count)
        {
            (list ??= new List<ulong>()).Clear();
            for (int i = 0; i < (int)count; i++) list.Add(buffer[used++]);
        }
    }
}
