using System.Collections.Generic;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>A player sees all that its team's units see, and nothing else.</summary>
    public static class FogOfWar
    {
        public static void SetUp(NearcastObserver team, IEnumerable<GameObject> units, NearcastObserver player)
        {
            team.LooksFromHere = false;
            foreach (GameObject unit in units) unit.AddComponent<NearcastView>().Observer = team;
            player.LooksFromHere = false;
            player.Sources.Add(team);
            player.LeftWithReason += (entity, reason) => Debug.Log(reason == InterestReason.Removed ? "play a death" : $"keep {entity.name} greyed out");
        }
    }
}
