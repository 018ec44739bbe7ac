using System;
using System.Collections.Generic;
using Unity.Netcode;

namespace Nearcast
{
    /// <summary>One spawn of one of Netcode's objects: its rules, and its hold on Netcode's settings for visibility.</summary>
    internal sealed class NetcodeObject : TrackedObject
    {
        public readonly NetworkObject Target;
        public readonly NetcodeAdapter Server;

        /// <summary>The game turned SpawnWithObservers off, and so shows and hides it by hand.</summary>
        public readonly bool IsLeftToGame;

        /// <summary>The ids that Netcode sends its messages to.</summary>
        public readonly HashSet<ulong> Observers;

        /// <summary>The scene load that a client must have followed before it can find the object.</summary>
        public int SceneLoad;

        /// <summary>It was made at a client's approval, and the game may still be placing it.</summary>
        public bool IsHeldBack;

        /// <summary>The client whose join last asked about it.</summary>
        public NetcodePeer Joiner;

        public bool IsInFirstBatch;

        /// <summary>The clients that may hold a stale change of its parent, or null.</summary>
        public HashSet<NetcodePeer> Doubters;

        private readonly NetcodeLink link;
        private readonly NetworkObject.VisibilityDelegate answer;
        private NetworkObject.VisibilityDelegate rival;
        private NetworkObject.SpawnDelegate onFirstSend;
        private NearcastNetcodeObject settings;
        private NetworkObject parent;
        private ulong ownerId;

        /// <summary>Takes the object over, so that Netcode adds no observer of its own accord.</summary>
        public NetcodeObject(NetworkObject target, NetcodeAdapter server) : base(target.transform)
        {
            (Target, Server, Observers) = (target, server, NetcodeInternals.ObserversOf(target));
            WasSpawnedBefore = target.TryGetComponent(out link);
            if (!WasSpawnedBefore) link = target.gameObject.AddComponent<NetcodeLink>();
            IsLeftToGame = !target.SpawnWithObservers && !link.IsInCharge;
            (link.Item, link.IsInCharge) = (this, !IsLeftToGame);
            target.SpawnWithObservers = false;
            if (!IsLeftToGame) answer = clientId => server.Answer(this, clientId);
        }

        public bool WasSpawnedBefore { get; }

        /// <summary>Its spawn has gone to nobody yet, and may be about to go to all its observers. So those change without a message.</summary>
        public bool IsUnsent { get; private set; }

        /// <summary>Whether the host draws it.</summary>
        public bool IsDrawn { get; private set; } = true;

        /// <summary>Whether something has changed for which Netcode has no event.</summary>
        public bool HasChanged => Target.OwnerClientId != ownerId || HasNewRival;

        public bool HasNewRival => !ReferenceEquals(Target.CheckObjectVisibility, answer) && !IsLeftToGame;

        public NetcodeObject Parent => Server.Find(parent);

        public int Scene => Server.SeparatesScenes ? Target.gameObject.scene.GetHashCode() : 0;

        /// <summary>Netcode asks IncludeTransformWhenSpawning as it writes a spawn, and nothing else tells that it has.</summary>
        public void AwaitFirstSend()
        {
            IsUnsent = true;
            onFirstSend = _ =>
            {
                StopAwaiting();
                return true;
            };
            // The last in the chain gives the answer, which is the game's if it has one.
            Target.IncludeTransformWhenSpawning = onFirstSend + Target.IncludeTransformWhenSpawning;
        }

        public void StopAwaiting()
        {
            Target.IncludeTransformWhenSpawning -= onFirstSend;
            (IsUnsent, onFirstSend) = (false, null);
        }

        /// <summary>Takes the visibility callback, and returns whether the game had one there.</summary>
        public bool TakeCallback()
        {
            if (!HasNewRival) return false;
            NetworkObject.VisibilityDelegate found = Target.CheckObjectVisibility - answer;
            (rival, Target.CheckObjectVisibility) = (found ?? rival, answer);
            return found != null;
        }

        /// <summary>Puts back the game's settings, for a pool or the next session.</summary>
        public void Release()
        {
            StopAwaiting();
            Draw(true);
            (link.Item, link.IsInCharge) = (null, false);
            if (IsLeftToGame) return;
            Target.SpawnWithObservers = true;
            Target.CheckObjectVisibility = (Target.CheckObjectVisibility - answer) ?? rival;
        }

        public void Draw(bool isDrawn)
        {
            if (isDrawn != IsDrawn) Renderers.Draw(Target, IsDrawn = isDrawn);
        }

        public void FindSettings() => settings = Target.TryGetComponent(out NearcastNetcodeObject found) ? found : null;

        /// <summary>Returns whether the nearest network object above it is another than before.</summary>
        public bool FindParent()
        {
            NetworkObject former = parent;
            parent = Transform.parent == null ? null : Transform.parent.GetComponentInParent<NetworkObject>(true);
            return !ReferenceEquals(parent, former);
        }

        public override void OnRulesChanged() => NoteOwner();

        public void NoteOwner() => ownerId = Target.OwnerClientId;

        public override void Read(ref ObjectRules rules)
        {
            // A host has the server's id, but of the server's objects only its player is its own.
            NetcodePeer owner = Target.OwnerClientId != NetworkManager.ServerClientId || Target.IsPlayerObject ? Server.PeerOf(Target.OwnerClientId) : null;
            rules.Owner = owner;
            rules.IsViewpoint = owner?.Player == this;
            rules.Carrier = Parent;
            rules.Scene = Scene;
            // A scene's objects spawn in any order, so a child waits for its parent.
            rules.IsHidden = IsLeftToGame || rival != null || (parent is not null && rules.Carrier == null && Target.IsSceneObject == true);
            if (settings is null) return;

            (rules.IsStatic, rules.Reach, rules.Radius, rules.Match) = (settings.IsStatic, settings.Reach, settings.Radius, settings.Match);
            (rules.Team, rules.IsForAllTeams) = (string.IsNullOrWhiteSpace(settings.Team) ? null : settings.Team, settings.IsForAllTeams);
            rules.IsHidden |= settings.IsHidden || (settings.NeedsMatch && rules.Match == Guid.Empty) || (settings.NeedsTeam && rules.Team == null);
        }
    }
}
