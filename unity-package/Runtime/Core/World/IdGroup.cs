using System;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One answer of a batch query.</summary>
    public readonly struct IdGroup
    {
        internal IdGroup(in nearcast_world_list list, ulong[] ids) => (Id, Ids) = (list.id, new ArraySegment<ulong>(ids, (int)list.first, (int)list.count));

        /// <summary>The observer or entity that it is about, or the row of its search.</summary>
        public ulong Id { get; }

        /// <summary>The answer, valid until the same query is made again.</summary>
        public ArraySegment<ulong> Ids { get; }
    }
}
