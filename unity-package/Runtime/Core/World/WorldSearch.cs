using Nearcast.Native;

namespace Nearcast
{
    /// <summary>A question about what is around a point.</summary>
    public readonly struct WorldSearch
    {
        private readonly nearcast_search search;

        /// <summary>Sets the question.</summary>
        /// <param name="point">Where to look. The origin is added to it.</param>
        /// <param name="radius">How far to look.</param>
        /// <param name="scope">The scope to look in.</param>
        /// <param name="layers">An entity must have one of these bits. 0 finds any, hidden ones too. Observers are not filtered.</param>
        /// <param name="most">Only the nearest this many entities, nearest first and then by id. 0 finds all, in no promised order. Observers are not limited.</param>
        /// <param name="group">An entity must be in this group, or in everybody's. 0 finds any. Observers are not filtered.</param>
        public unsafe WorldSearch(Double3 point, double radius, ulong scope = 0, uint layers = 0, int most = 0, ulong group = 0)
        {
            var fields = new nearcast_search { scope = scope, radius = radius, layers = layers, group = group, most = Status.Unsigned(most, nameof(most)) };
            *(Double3*)fields.position = point;
            search = fields;
        }
    }
}
