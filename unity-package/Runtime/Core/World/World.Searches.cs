using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        private readonly ResultList<ulong> foundEntities = new(), foundObservers = new();
        private readonly GroupBuffers foundEntityGroups = new(), foundObserverGroups = new();

        /// <summary>The entities whose root is within a radius now, whoever may see them. It needs no tick.</summary>
        public ResultList<ulong> FindEntities(WorldSearch search) => FindOne(search, foundEntities, wantsObservers: false);

        /// <summary><see cref="FindEntities"/> for many searches: one group for each, whose id is its row. A bad one refuses them all.</summary>
        public ResultList<IdGroup> FindEntitiesBatch(ReadOnlySpan<WorldSearch> searches) => FindEach(searches, foundEntityGroups, wantsObservers: false);

        /// <summary>The observers that now have an active focus within a radius, looking into that scope. It is for sounds, chat and explosions.</summary>
        public ResultList<ulong> FindObservers(WorldSearch search) => FindOne(search, foundObservers, wantsObservers: true);

        /// <summary><see cref="FindObservers"/> for many searches: one group for each, whose id is its row. A bad one refuses them all.</summary>
        public ResultList<IdGroup> FindObserversBatch(ReadOnlySpan<WorldSearch> searches) => FindEach(searches, foundObserverGroups, wantsObservers: true);

        private ResultList<ulong> FindOne(WorldSearch search, ResultList<ulong> answer, bool wantsObservers)
        {
            nearcast_world_list list;
            answer.Refilled(Find(&search, 1, &list, ref answer.Items, wantsObservers));
            return answer;
        }

        private ResultList<IdGroup> FindEach(ReadOnlySpan<WorldSearch> searches, GroupBuffers answers, bool wantsObservers)
        {
            fixed (WorldSearch* first = searches.Rows())
            fixed (nearcast_world_list* lists = answers.ListsFor(searches.Length))
                Find(first, searches.Length, lists, ref answers.Ids, wantsObservers);
            return answers.Refill(searches.Length);
        }

        private int Find(WorldSearch* searches, int searchCount, nearcast_world_list* lists, ref ulong[] buffer, bool wantsObservers)
        {
            nuint count;
            int status;
            do
            {
                ulong[] ids = buffer;
                fixed (ulong* first = ids)
                    status = wantsObservers
                        ? nearcast_world_find_observers(handle, (nearcast_search*)searches, (nuint)searchCount, lists, first, (nuint)ids.Length, &count)
                        : nearcast_world_find_entities(handle, (nearcast_search*)searches, (nuint)searchCount, lists, first, (nuint)ids.Length, &count);
            }
            while (MustRetry(status, ref buffer, count));
            return (int)count;
        }
    }
}
