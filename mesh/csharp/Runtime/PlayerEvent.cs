using System;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>What a player must be told of an entity.</summary>
    public enum PlayerEventKind
    {
        /// <summary>To forget it.</summary>
        Leave = (int)NEARCAST_MESH_EVENT_LEAVE,
        /// <summary>All of it.</summary>
        Enter = (int)NEARCAST_MESH_EVENT_ENTER,
        /// <summary>The fields that have changed.</summary>
        Update = (int)NEARCAST_MESH_EVENT_UPDATE,
    }

    /// <summary>The parts of an entity that an update is about.</summary>
    [Flags]
    public enum MeshFields
    {
        /// <summary>Nothing.</summary>
        None = 0,
        /// <summary>It has moved.</summary>
        Position = (int)NEARCAST_MESH_FIELD_POSITION,
        /// <summary>Its state has changed.</summary>
        State = (int)NEARCAST_MESH_FIELD_STATE,
        /// <summary>It has boarded a carrier, or got off.</summary>
        Carrier = (int)NEARCAST_MESH_FIELD_CARRIER,
    }

    /// <summary>One thing to tell one player.</summary>
    public readonly struct PlayerEvent
    {
        internal readonly nearcast_mesh_event Native;

        internal PlayerEvent(in nearcast_mesh_event native) => Native = native;

        /// <summary>Whom to tell.</summary>
        public ulong Player => Native.player;

        /// <summary>What it is about. <see cref="Gateway.EntityOf"/> has what to send.</summary>
        public ulong Entity => Native.entity;

        /// <summary>Whether it is a leave, an enter or an update.</summary>
        public PlayerEventKind Kind => (PlayerEventKind)Native.kind;

        /// <summary>For an update, the fields to send.</summary>
        public MeshFields Fields => (MeshFields)Native.fields;

        /// <summary>For a leave, its reason.</summary>
        public InterestReason Reason => (InterestReason)Native.reason;
    }
}
