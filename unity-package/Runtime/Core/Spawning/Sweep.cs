using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Walks the plans of a native scheduler. A spawner's id there is its slot here.</summary>
    internal sealed unsafe class Sweep : NativeObject
    {
        private const int PlanLength = 64;
        private const int NoSlot = ObjectSpawnerScheduler.NotActive;

        private readonly nearcast_scheduler handle;
        private SlotTable<Member> members = SlotTable<Member>.Empty;
        private bool listChanged;
        private int visitedSlot = NoSlot;

        // The spawner being visited, once it has left. Its slot is held for it until the visit is reported.
        private IObjectSpawner departed;

        public Sweep() : base(Create(), bits => nearcast_scheduler_destroy(new nearcast_scheduler { bits = bits })) => handle.bits = Bits;

        public int Count
        {
            get
            {
                nuint count;
                Check(nearcast_scheduler_active_count(handle, &count));
                return (int)count;
            }
        }

        /// <summary>Returns false for a spawner that is on the list already.</summary>
        public bool Join(IObjectSpawner spawner)
        {
            if (SlotOf(spawner) != NoSlot) return false;
            bool isBack = ReferenceEquals(spawner, departed);
            int slot = isBack ? visitedSlot : members.Take(default);
            ulong id = (ulong)slot;
            uint hasWork = 1;
            int status = nearcast_scheduler_refresh(handle, &id, &hasWork, 1);
            if (status != NEARCAST_OK && !isBack) members.Release(slot);
            Check(status);

            if (isBack) departed = null;
            members.Values[slot].Spawner = spawner;
            listChanged = true;
            spawner.SchedulerIndex = slot;
            return true;
        }

        public void Leave(IObjectSpawner spawner)
        {
            int slot = SlotOf(spawner);
            if (slot == NoSlot) return;
            ulong id = (ulong)slot;
            Check(nearcast_scheduler_unregister(handle, &id, 1));
            Vacate(slot).SchedulerIndex = NoSlot;
        }

        public void Clear()
        {
            Check(nearcast_scheduler_clear(handle));
            listChanged = true;
            // Setters are the user's code, so they run once the list is in order.
            var leavers = new List<IObjectSpawner>();
            for (int slot = 0; slot < members.Values.Length; slot++)
                if (members.Values[slot].Spawner != null) leavers.Add(Vacate(slot));
            if (visitedSlot == NoSlot) members = SlotTable<Member>.Empty;
            foreach (IObjectSpawner spawner in leavers)
                if (SlotOf(spawner) == NoSlot) spawner.SchedulerIndex = NoSlot;
        }

        public void Tick(DateTime nowUtc, float nowTime)
        {
            if (visitedSlot != NoSlot) throw new InvalidOperationException("A spawner called Tick from inside its own visit.");
            ulong* plan = stackalloc ulong[PlanLength];
            nuint length;
            Check(nearcast_scheduler_tick(handle, plan, PlanLength, &length));
            int made = 1;
            listChanged = false;
            try
            {
                while (length != 0)
                {
                    // A setter may have changed the list since the plan was made. Then only its first visit is made, if that slot is in use.
                    bool hasWork = (listChanged && !IsInUse((int)plan[0])) || Visit(plan, (int)length, ref made, nowUtc, nowTime);
                    IObjectSpawner finished = Resume(made, hasWork, plan, PlanLength, &length);
                    (made, listChanged) = (1, false);
                    if (finished != null) finished.SchedulerIndex = NoSlot;
                }
            }
            finally
            {
                // The user's code threw. Its visit counts as made, with work left.
                if (length != 0) Resume(made, true, null, 0, &length);
            }
        }

        private static ulong Create()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_scheduler scheduler;
            Status.Check(nearcast_scheduler_create(&scheduler));
            return scheduler.bits;
        }

        /// <summary>Follows a plan for as long as it holds, and returns whether the last spawner visited has work.</summary>
        private bool Visit(ulong* plan, int length, ref int made, DateTime nowUtc, float nowTime)
        {
            Member[] table = members.Values;
            for (int i = 0; i < length; i++)
            {
                made = i + 1;
                IObjectSpawner spawner = table[visitedSlot = (int)plan[i]].Spawner;
                spawner.RunScheduledRespawn(nowUtc, nowTime);
                if (departed != null || !spawner.HasRespawnWork()) return false;
                if (listChanged) break;
            }
            return true;
        }

        /// <summary>Reports visits and gets the next plan. Returns the last spawner visited, if that took it off the list.</summary>
        private IObjectSpawner Resume(int made, bool hasWork, ulong* plan, nuint capacity, nuint* length)
        {
            int slot = visitedSlot;
            visitedSlot = NoSlot;
            Check(nearcast_scheduler_resume(handle, (nuint)made, hasWork ? 1u : 0u, plan, capacity, length));
            if (departed != null)
            {
                departed = null;
                members.Release(slot);
                return null;
            }
            if (hasWork) return null;
            // One that another's leaving has moved off the cursor stays until its next visit.
            uint stays = 0;
            if (listChanged) Check(nearcast_scheduler_contains(handle, (ulong)slot, &stays));
            return stays != 0 ? null : Vacate(slot);
        }

        private bool IsInUse(int slot) => slot < members.Values.Length && members.Values[slot].Spawner != null;

        private int SlotOf(IObjectSpawner spawner)
        {
            int slot = spawner.SchedulerIndex;
            return (uint)slot < (uint)members.Values.Length && ReferenceEquals(members.Values[slot].Spawner, spawner) ? slot : NoSlot;
        }

        private IObjectSpawner Vacate(int slot)
        {
            IObjectSpawner spawner = members.Values[slot].Spawner;
            listChanged = true;
            if (slot == visitedSlot) (departed, members.Values[slot]) = (spawner, default);
            else members.Release(slot);
            return spawner;
        }

        /// <summary>A struct, so that the table's stores need no check of the array's type.</summary>
        private struct Member
        {
            public IObjectSpawner Spawner;
        }
    }
}
