using Nearcast.Native;

namespace Nearcast
{
    /// <summary>Fields of one entity to send, with the values that they have now.</summary>
    /// <typeparam name="TFields">As in <see cref="UpdateOptions{TFields}"/>.</typeparam>
    public readonly struct EntityUpdate<TFields> where TFields : unmanaged
    {
        private readonly nearcast_update update;

        internal EntityUpdate(in nearcast_update update) => this.update = update;

        /// <summary>Whose fields they are.</summary>
        public ulong Entity => update.entity;

        /// <summary>The fields. There is at least one.</summary>
        public TFields Fields => FieldBits.To<TFields>(update.fields);

        /// <summary>Whether it has any of these fields. Unlike <c>Enum.HasFlag</c>, it boxes on no runtime.</summary>
        public bool Has(TFields fields) => (update.fields & FieldBits.Of(fields, nameof(fields))) != 0;
    }
}
