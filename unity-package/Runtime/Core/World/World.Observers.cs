using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>The most foci that <see cref="SetFoci"/> takes. For more, use <see cref="SetViews"/>.</summary>
        public const int MaxFoci = (int)NEARCAST_MAX_FOCI;

        /// <summary>Adds an observer, which holds nothing and has no foci yet.</summary>
        public void AddObserver(ulong observer, in ObserverOptions options = default)
        {
            nearcast_observer_options fields = options.ToNative();
            Check(nearcast_world_add_observer(handle, observer, &fields));
        }

        /// <summary>Removes an observer, its overrides and its shares. It gets no leave list, and entities keep their owner.</summary>
        public void RemoveObserver(ulong observer) => Check(nearcast_world_remove_observer(handle, observer));

        /// <summary>For a client that reconnects: drops what it holds, with no leave list, and its unanswered updates. It keeps the rest.</summary>
        public void Resync(ulong observer) => Check(nearcast_world_resync(handle, observer));

        /// <summary>Sets <see cref="ObserverOptions.Scope"/>.</summary>
        public void SetObserverScope(ulong observer, ulong scope) => Check(nearcast_world_set_observer_scope(handle, observer, scope));

        /// <summary>Sets <see cref="ObserverOptions.Layers"/>.</summary>
        public void SetObserverLayers(ulong observer, uint layers) => Check(nearcast_world_set_observer_layers(handle, observer, layers));

        /// <summary>Sets <see cref="ObserverOptions.Budget"/>.</summary>
        public void SetObserverBudget(ulong observer, uint budget) => Check(nearcast_world_set_observer_budget(handle, observer, budget));

        /// <summary>Reads an observer back, and returns whether it is in the world.</summary>
        public bool TryGetObserver(ulong observer, out ObserverInfo info)
        {
            nearcast_observer_info found = default;
            int status = nearcast_world_get_observer(handle, observer, &found, (nuint)sizeof(nearcast_observer_info));
            Check(status == NEARCAST_ERROR_UNKNOWN_ID ? NEARCAST_OK : status);
            info = new ObserverInfo(found);
            return status == NEARCAST_OK;
        }

        /// <summary>Makes an observer look from one place.</summary>
        public void SetFocus(ulong observer, Focus focus) => Check(nearcast_world_set_foci(handle, observer, (nearcast_focus*)&focus, 1));

        /// <summary>Replaces the places that an observer looks from, with up to <see cref="MaxFoci"/>.</summary>
        public void SetFoci(ulong observer, ReadOnlySpan<Focus> foci)
        {
            fixed (Focus* first = foci.Rows()) Check(nearcast_world_set_foci(handle, observer, (nearcast_focus*)first, (nuint)foci.Length));
        }

        /// <summary>Makes an exception for one pair. It ends when either of them is removed.</summary>
        public void SetOverride(ulong observer, ulong entity, OverrideRule rule) => Check(nearcast_world_set_override(handle, observer, entity, (uint)rule));
    }
}
