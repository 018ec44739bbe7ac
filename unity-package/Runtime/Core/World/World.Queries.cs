using System;
using System.Text;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>The most update tiers that a world may have.</summary>
        public const int MaxTiers = (int)NEARCAST_MAX_TIERS;

        private readonly ResultList<ulong> held = new(), holders = new(), due = new();
        private readonly GroupBuffers holderGroups = new(), dueGroups = new();

        private delegate int Query(nearcast_world world, ulong id, ulong* ids, nuint capacity, nuint* count);

        /// <summary>The entities that an observer holds as of the last tick, even if removed since, in no promised order.</summary>
        public ResultList<ulong> Held(ulong observer) =>
            Ask(held, observer, (world, id, ids, capacity, count) => nearcast_world_held(world, id, ids, capacity, count));

        /// <summary>The observers that hold an id as of the last tick, in no promised order. Send one-off changes to these.</summary>
        public ResultList<ulong> Holders(ulong entity) =>
            Ask(holders, entity, (world, id, ids, capacity, count) => nearcast_world_holders(world, id, ids, capacity, count));

        /// <summary><see cref="Holders"/> for many entities: one group for each, in the same order.</summary>
        public ResultList<IdGroup> HoldersBatch(ReadOnlySpan<ulong> entities)
        {
            nearcast_world_list[] lists = holderGroups.ListsFor(entities.Length);
            nuint count;
            int status;
            do
            {
                ulong[] ids = holderGroups.Ids;
                fixed (nearcast_world_list* firstList = lists)
                fixed (ulong* firstEntity = entities.Rows(), firstId = ids)
                    status = nearcast_world_holders_batch(handle, firstEntity, (nuint)entities.Length, firstList, firstId, (nuint)ids.Length, &count);
            }
            while (MustRetry(status, ref holderGroups.Ids, count));
            return holderGroups.Refill(entities.Length);
        }

        /// <summary>Replaces the update tiers, with up to <see cref="MaxTiers"/> whose radii rise. They pace <see cref="Due"/> and <see cref="WorldUpdates{TFields}"/>.</summary>
        public void SetTiers(ReadOnlySpan<UpdateTier> tiers)
        {
            fixed (UpdateTier* first = tiers.Rows()) Check(nearcast_world_set_tiers(handle, (nearcast_tier*)first, (nuint)tiers.Length));
        }

        /// <summary>The held entities that are due a state update, in no promised order. Call it right after a tick.</summary>
        /// <remarks>
        /// What the observer claims is due on every tick, and so is everything if there are no tiers. The rest takes the period of
        /// the first tier that it is within, or else of the last.
        /// </remarks>
        public ResultList<ulong> Due(ulong observer) =>
            Ask(due, observer, (world, id, ids, capacity, count) => nearcast_world_due(world, id, ids, capacity, count));

        /// <summary><see cref="Due"/> for all observers: one group for each, by ascending id.</summary>
        public ResultList<IdGroup> DueAll()
        {
            while (true)
            {
                (nearcast_world_list[] lists, ulong[] ids) = (dueGroups.Lists, dueGroups.Ids);
                nuint listCount, idCount;
                int status;
                fixed (nearcast_world_list* firstList = lists)
                fixed (ulong* firstId = ids)
                    status = nearcast_world_due_all(handle, firstList, (nuint)lists.Length, &listCount, firstId, (nuint)ids.Length, &idCount);
                if (!MustRetry(status, ref dueGroups.Ids, idCount)) return dueGroups.Refill((int)listCount);
                Buffers.Reserve(ref dueGroups.Lists, (int)listCount);
            }
        }

        /// <summary>What a tick would decide for one pair right now, and why.</summary>
        public Explanation Explain(ulong observer, ulong entity)
        {
            nearcast_explanation explanation;
            Check(nearcast_world_explain(handle, observer, entity, &explanation, (nuint)sizeof(nearcast_explanation)));
            return new Explanation(explanation);
        }

        /// <summary><see cref="Explain"/> in English, for a person. The wording may change between releases.</summary>
        public string ExplainText(ulong observer, ulong entity)
        {
            byte* text = stackalloc byte[(int)NEARCAST_EXPLANATION_CAPACITY];
            nuint count;
            Check(nearcast_world_explain_text(handle, observer, entity, text, NEARCAST_EXPLANATION_CAPACITY, &count));
            return Encoding.UTF8.GetString(text, (int)count - 1);
        }

        private ResultList<ulong> Ask(ResultList<ulong> answer, ulong id, Query query)
        {
            nuint count;
            int status;
            do
            {
                ulong[] ids = answer.Items;
                fixed (ulong* first = ids) status = query(handle, id, first, (nuint)ids.Length, &count);
            }
            while (MustRetry(status, ref answer.Items, count));
            answer.Refilled((int)count);
            return answer;
        }

        /// <summary>Where the answer to a batch query is copied.</summary>
        private sealed class GroupBuffers
        {
            public nearcast_world_list[] Lists = Array.Empty<nearcast_world_list>();
            public ulong[] Ids = Array.Empty<ulong>();
            private readonly ResultList<IdGroup> groups = new();

            /// <summary>An array that is long enough, even if another thread replaces <see cref="Lists"/> meanwhile.</summary>
            public nearcast_world_list[] ListsFor(int count)
            {
                nearcast_world_list[] lists = Lists;
                Buffers.Reserve(ref lists, count);
                return Lists = lists;
            }

            public ResultList<IdGroup> Refill(int count)
            {
                Buffers.Reserve(ref groups.Items, count);
                for (int i = 0; i < count; i++) groups.Items[i] = new IdGroup(Lists[i], Ids);
                groups.Refilled(count);
                return groups;
            }
        }
    }
}
