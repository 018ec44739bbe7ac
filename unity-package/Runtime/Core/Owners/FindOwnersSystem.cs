using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Matches parts to their owners. It holds only settings, scratch memory and threads.</summary>
    public sealed unsafe class FindOwnersSystem : NativeObject
    {
        private readonly nearcast_resolver handle;
        private nearcast_resolver_options options;

        /// <summary>A system with the default settings, and no threads of its own.</summary>
        public FindOwnersSystem() : this(DefaultOptions())
        {
        }

        private FindOwnersSystem(nearcast_resolver_options options)
            : base(Create(options), bits => nearcast_resolver_destroy(new nearcast_resolver { bits = bits }))
        {
            handle.bits = Bits;
            this.options = options;
        }

        /// <summary>What a difference in height is multiplied by in a distance: 0 to 1, by default 0.001.</summary>
        public float YScale
        {
            get => IfAlive(options.y_scale);
            set
            {
                nearcast_resolver_options changed = options;
                changed.y_scale = value;
                Configure(changed);
            }
        }

        /// <summary>The axis that <see cref="YScale"/> applies to, by default Y.</summary>
        public UpAxis UpAxis
        {
            get => (UpAxis)IfAlive(options.up_axis);
            set
            {
                nearcast_resolver_options changed = options;
                changed.up_axis = unchecked((uint)value);
                Configure(changed);
            }
        }

        /// <summary>How many threads work on a large batch, the caller's included: 1 to 256, by default 1. It never changes an answer.</summary>
        public int ThreadCount
        {
            get => IfAlive((int)options.threads);
            set
            {
                nearcast_resolver_options changed = options;
                changed.threads = Status.Unsigned(value, nameof(ThreadCount));
                Configure(changed);
            }
        }

        /// <summary>Answers each definition in the result at the same position. No answer depends on an earlier call.</summary>
        /// <remarks>An equal transform wins, then an equal curve, then the nearest curve. Ties go to the first owner.</remarks>
        /// <exception cref="ArgumentException">The results are too few, or a row has an id of 0 or a bad number. None is written.</exception>
        public void Update(ReadOnlySpan<OwnerCandidate> owners, ReadOnlySpan<OwnerDefinition> definitions, Span<OwnerResult> results)
        {
            if (results.Length < definitions.Length) Status.CheckColumn(results.Length, definitions.Length, nameof(results));
            fixed (OwnerCandidate* ownerRows = owners.Rows())
            fixed (OwnerDefinition* definitionRows = definitions.Rows())
            fixed (OwnerResult* resultRows = results)
            {
                Check(nearcast_resolver_find(handle, (nearcast_owner_candidate*)ownerRows, (nuint)owners.Length,
                    (nearcast_owner_definition*)definitionRows, (nuint)definitions.Length, (nearcast_owner_result*)resultRows, (nuint)results.Length, null));
            }
        }

        private static nearcast_resolver_options DefaultOptions()
        {
            NearcastLibrary.EnsureLoaded();
            nearcast_resolver_options options;
            Status.Check(nearcast_resolver_options_init(&options, (nuint)sizeof(nearcast_resolver_options)));
            return options;
        }

        private static ulong Create(nearcast_resolver_options options)
        {
            nearcast_resolver resolver;
            Status.Check(nearcast_resolver_create(&options, &resolver));
            return resolver.bits;
        }

        private void Configure(nearcast_resolver_options changed)
        {
            Check(nearcast_resolver_configure(handle, &changed));
            options = changed;
        }
    }
}
