using System;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class Gateway
    {
        private readonly ResultList<ulong> held = new();

        /// <summary>Adds a player that holds nothing and has no foci. Its id is the one that entities name as owner.</summary>
        public void AddPlayer(ulong player, in ObserverOptions options = default)
        {
            Check(nearcast_mesh_gateway_add_player(handle, player, options.Scope, options.Layers));
            SetPlayerBudget(player, options.Budget);
        }

        /// <summary>Removes a player. It gets no leaves.</summary>
        public void RemovePlayer(ulong player) => Check(nearcast_mesh_gateway_remove_player(handle, player));

        /// <summary>Makes a player look from one place. The gateway finds what its players own anywhere on the map, and can follow any other entity once that has come near a focus.</summary>
        public void SetFocus(ulong player, Focus focus) => Check(nearcast_mesh_gateway_set_foci(handle, player, (nearcast_focus*)&focus, 1));

        /// <summary>Replaces the places that a player looks from, with up to <see cref="World.MaxFoci"/>.</summary>
        public void SetFoci(ulong player, ReadOnlySpan<Focus> foci)
        {
            fixed (Focus* first = foci.Rows()) Check(nearcast_mesh_gateway_set_foci(handle, player, (nearcast_focus*)first, (nuint)foci.Length));
        }

        /// <inheritdoc cref="World.Resync"/>
        public void Resync(ulong player) => Check(nearcast_mesh_gateway_resync(handle, player));

        /// <summary>Sets <see cref="ObserverOptions.Scope"/>.</summary>
        public void SetPlayerScope(ulong player, ulong scope) => Check(nearcast_mesh_gateway_set_player_scope(handle, player, scope));

        /// <summary>Sets <see cref="ObserverOptions.Layers"/>.</summary>
        public void SetPlayerLayers(ulong player, uint layers) => Check(nearcast_mesh_gateway_set_player_layers(handle, player, layers));

        /// <summary>Sets <see cref="ObserverOptions.Budget"/>.</summary>
        public void SetPlayerBudget(ulong player, uint budget) => Check(nearcast_mesh_gateway_set_player_budget(handle, player, budget));

        /// <summary>Replaces the groups that a player is in.</summary>
        public void SetPlayerGroups(ulong player, ReadOnlySpan<ulong> groups)
        {
            fixed (ulong* first = groups.Rows()) Check(nearcast_mesh_gateway_set_player_groups(handle, player, first, (nuint)groups.Length));
        }

        /// <summary>Sets what a player's link can carry.</summary>
        /// <param name="player">Whose link it is.</param>
        /// <param name="updatesPerTick">By default <see cref="uint.MaxValue"/>, which is no limit. 0 pauses the link.</param>
        /// <param name="ackTicks">By default 0, for a reliable channel. Otherwise, how long a tick's updates may go unanswered before they count as lost.</param>
        public void SetPlayerLink(ulong player, uint updatesPerTick, int ackTicks) =>
            Check(nearcast_mesh_gateway_set_player_link(handle, player, updatesPerTick, Status.Unsigned(ackTicks, nameof(ackTicks))));

        /// <summary>Says whether a player got the updates of a tick. Lost ones are listed again.</summary>
        /// <returns>False for an unknown player or a tick that has not been, so that a client's lies throw nothing.</returns>
        public bool Acknowledge(ulong player, long tick, bool isLost = false)
        {
            int status = nearcast_mesh_gateway_acknowledge(handle, player, (ulong)tick, isLost ? 1u : 0);
            return status != NEARCAST_ERROR_INVALID && Passed(status, NEARCAST_ERROR_UNKNOWN_ID);
        }

        /// <summary>Sets how often what is far away is updated. The radii must rise.</summary>
        public void SetTiers(ReadOnlySpan<UpdateTier> tiers)
        {
            fixed (UpdateTier* first = tiers.Rows()) Check(nearcast_mesh_gateway_set_tiers(handle, (nearcast_tier*)first, (nuint)tiers.Length));
        }

        /// <summary>The ids that a player holds as of the last tick.</summary>
        public ResultList<ulong> Held(ulong player)
        {
            nuint count;
            int status;
            do
            {
                ulong[] buffer = held.Items;
                fixed (ulong* ids = buffer) status = nearcast_mesh_gateway_held(handle, player, ids, (nuint)buffer.Length, &count);
            }
            while (MustGrow(status, ref held.Items, count));
            held.Refilled((int)count);
            return held;
        }
    }
}
