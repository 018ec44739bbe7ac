using System;
using System.Collections.Generic;

namespace Nearcast
{
    /// <summary>Any number of teams, where layers allow 32: it keeps <see cref="OverrideRule.Allow"/> on each pair in the same team.</summary>
    /// <remarks>Give a team's entities the layers 0. Take an entity or observer out of its team before removing it from the world.</remarks>
    /// <typeparam name="TKey">A team's name.</typeparam>
    public sealed class TeamTable<TKey> where TKey : class
    {
        private readonly World world;
        private readonly Dictionary<TKey, Team> teams = new();
        private readonly Dictionary<ulong, TKey> entityTeams = new(), observerTeams = new();

        /// <summary>No teams yet.</summary>
        public TeamTable(World world) => this.world = world ?? throw new ArgumentNullException(nameof(world));

        /// <summary>Puts an entity in one team, or with null in none.</summary>
        public void SetEntityTeam(ulong entity, TKey team) => Move(entity, team, isEntity: true);

        /// <summary>Puts an observer in one team, or with null in none.</summary>
        public void SetObserverTeam(ulong observer, TKey team) => Move(observer, team, isEntity: false);

        private void Move(ulong id, TKey key, bool isEntity)
        {
            Dictionary<ulong, TKey> memberships = isEntity ? entityTeams : observerTeams;
            memberships.TryGetValue(id, out TKey formerKey);
            if (Equals(formerKey, key)) return;
            if (formerKey != null)
            {
                Team former = teams[formerKey];
                memberships.Remove(id);
                former.Side(isEntity).Remove(id);
                if (former.Side(true).Count + former.Side(false).Count == 0) teams.Remove(formerKey);
                SetOverrides(id, former, isEntity, OverrideRule.None);
            }
            if (key == null) return;
            if (!teams.TryGetValue(key, out Team team)) team = new Team();
            SetOverrides(id, team, isEntity, OverrideRule.Allow);
            (teams[key], memberships[id]) = (team, key);
            team.Side(isEntity).Add(id);
        }

        private void SetOverrides(ulong id, Team team, bool isEntity, OverrideRule rule)
        {
            foreach (ulong other in team.Side(!isEntity)) world.SetOverride(isEntity ? other : id, isEntity ? id : other, rule);
        }

        private sealed class Team
        {
            private readonly HashSet<ulong> entities = new(), observers = new();

            public HashSet<ulong> Side(bool ofEntities) => ofEntities ? entities : observers;
        }
    }
}
