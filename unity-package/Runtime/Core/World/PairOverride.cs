using Nearcast.Native;

namespace Nearcast
{
    /// <summary>One row of <see cref="World.SetOverrides"/>.</summary>
    public readonly struct PairOverride
    {
        private readonly nearcast_override row;

        /// <summary>Takes the arguments of <see cref="World.SetOverride"/>.</summary>
        public PairOverride(ulong observer, ulong entity, OverrideRule rule) => row = new nearcast_override { observer = observer, entity = entity, rule = (uint)rule };
    }
}
