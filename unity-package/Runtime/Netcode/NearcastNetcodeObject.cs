using System;
using System.Collections.Generic;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Optional rules for one of Netcode's objects, read by the server. Setting a property acts at once. An owner always has its object.</summary>
    [AddComponentMenu("Nearcast/Network Object for Netcode"), DisallowMultipleComponent, RequireComponent(typeof(NetworkObject))]
    public sealed class NearcastNetcodeObject : MonoBehaviour
    {
        [SerializeField, Tooltip("It never moves, so ticks do not read its position and scene.")]
        private bool isStatic;

        [SerializeField, Min(0), Tooltip("From how far it is seen. 0 is the world's radius.")]
        private float radius;

        [SerializeField, Tooltip("Near: by distance. Scope: from its whole match. World: from everywhere, even with no player.")]
        private Reach reach;

        [SerializeField, Tooltip("Only its owner sees it.")]
        private bool isHidden;

        [SerializeField, Tooltip("It is hidden until a script gives it a match.")]
        private bool needsMatch;

        [SerializeField, Tooltip("Only clients that own something in this team see it. Empty is no team.")]
        private string team;

        [SerializeField, Tooltip("It is hidden until it has a team.")]
        private bool needsTeam;

        [SerializeField, Tooltip("Other teams see it too, as suits a player.")]
        private bool isForAllTeams;

        private Guid match;

        /// <summary>Whether it never moves, so that ticks do not read its position and scene.</summary>
        public bool IsStatic { get => isStatic; set => Set(ref isStatic, value); }

        /// <summary>From how far it is seen. 0 is the world's radius.</summary>
        public float Radius { get => radius; set => Set(ref radius, value); }

        /// <summary>Whether it is seen by distance, from its whole match, or from everywhere.</summary>
        public Reach Reach { get => reach; set => Set(ref reach, value); }

        /// <summary>Whether only its owner sees it.</summary>
        public bool IsHidden { get => isHidden; set => Set(ref isHidden, value); }

        /// <summary>Only players in the same match see it. All that have an empty one are together.</summary>
        public Guid Match { get => match; set => Set(ref match, value); }

        /// <summary>Whether it is hidden while <see cref="Match"/> is empty.</summary>
        public bool NeedsMatch { get => needsMatch; set => Set(ref needsMatch, value); }

        /// <summary>Only clients that own something in this team see it. Null or blank is no team.</summary>
        public string Team { get => team; set => Set(ref team, value); }

        /// <summary>Whether it is hidden while it has no <see cref="Team"/>.</summary>
        public bool NeedsTeam { get => needsTeam; set => Set(ref needsTeam, value); }

        /// <summary>Whether other teams see it too. It still makes its owner a member of its team.</summary>
        public bool IsForAllTeams { get => isForAllTeams; set => Set(ref isForAllTeams, value); }

        private void Set<T>(ref T field, T value)
        {
            if (EqualityComparer<T>.Default.Equals(field, value)) return;
            field = value;
            Apply();
        }

        private void Apply()
        {
            if (NetcodeLink.ItemOf(this) is NetcodeObject item) item.Server.Apply(item);
        }

        private void OnValidate() => Apply();
    }
}
