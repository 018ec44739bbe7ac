using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>The most views that one observer may have.</summary>
        public const int MaxViews = (int)NEARCAST_MAX_VIEWS;

        /// <summary>The most groups that one observer may be in.</summary>
        public const int MaxGroups = (int)NEARCAST_MAX_GROUPS;

        /// <summary>The most sources that one observer may share.</summary>
        public const int MaxSources = (int)NEARCAST_MAX_SOURCES;

        /// <summary>Makes an observer look through one view.</summary>
        public void SetView(ulong observer, ObserverView view) => Check(nearcast_world_set_views(handle, observer, (nearcast_view*)&view, 1));

        /// <summary>Replaces the same list as <see cref="SetFoci"/>, with up to <see cref="MaxViews"/>.</summary>
        public void SetViews(ulong observer, ReadOnlySpan<ObserverView> views)
        {
            fixed (ObserverView* first = views.Rows()) Check(nearcast_world_set_views(handle, observer, (nearcast_view*)first, (nuint)views.Length));
        }

        /// <summary>Has an observer hold the roots that a source holds, as far as its own <see cref="OverrideRule.Never"/>, groups and layers allow.</summary>
        /// <remarks>The source is any other observer, such as a team's or a spectator's target. Sharing twice changes nothing.</remarks>
        /// <exception cref="InvalidOperationException">It would make a loop.</exception>
        public void Share(ulong observer, ulong source) => Check(nearcast_world_share(handle, observer, source));

        /// <summary>Ends a share, if there is one. Both observers must exist.</summary>
        public void Unshare(ulong observer, ulong source) => Check(nearcast_world_unshare(handle, observer, source));

        /// <summary>Replaces the groups that an observer is in, with up to <see cref="MaxGroups"/>. Everyone is in group 0, so that is refused.</summary>
        public void SetObserverGroups(ulong observer, ReadOnlySpan<ulong> groups)
        {
            fixed (ulong* first = groups.Rows()) Check(nearcast_world_set_observer_groups(handle, observer, first, (nuint)groups.Length));
        }

        /// <summary>Has an observer hold only the nearest <paramref name="count"/> of the roots that have one of <paramref name="layers"/>. 0 is no cap.</summary>
        /// <remarks>Claims and reach do not count. A newcomer must be nearer by more than the margin to take a place.</remarks>
        public void SetObserverCap(ulong observer, uint count, uint layers = uint.MaxValue) => Check(nearcast_world_set_observer_cap(handle, observer, count, layers));
    }
}
