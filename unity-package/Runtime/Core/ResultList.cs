using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Nearcast
{
    /// <summary>A list that its owner refills with each new result. Reading it, <c>foreach</c> included, allocates nothing.</summary>
    /// <typeparam name="T">The items' type.</typeparam>
    public sealed class ResultList<T> : IReadOnlyList<T>
    {
        internal T[] Items = Array.Empty<T>();
        private int version;

        internal ResultList()
        {
        }

        /// <summary>The number of items.</summary>
        public int Count { get; private set; }

        /// <summary>The item at a position.</summary>
        public T this[int index] => (uint)index < (uint)Count ? Items[index] : throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>The items, valid until the list is refilled.</summary>
        public ReadOnlySpan<T> AsSpan() => new(Items, 0, Count);

        /// <summary>Walks the items. It throws if the list is refilled meanwhile.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Declares the start of <see cref="Items"/> to be the new contents.</summary>
        internal void Refilled(int count)
        {
            Count = count;
            version++;
        }

        /// <summary>A walk of a <see cref="ResultList{T}"/>.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly ResultList<T> list;
            private readonly int version;
            private int next;
            private T current;

            internal Enumerator(ResultList<T> list)
            {
                this.list = list;
                version = list.version;
                next = 0;
                current = default;
            }

            /// <summary>The item reached.</summary>
            public readonly T Current => current;

            readonly object IEnumerator.Current => current;

            /// <summary>Steps to the next item, if there is one.</summary>
            /// <exception cref="InvalidOperationException">The list has been refilled.</exception>
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool MoveNext()
            {
                if (version != list.version) ThrowChanged();
                if (next >= list.Count) return false;
                current = list.Items[next++];
                return true;
            }

            /// <summary>Does nothing.</summary>
            public readonly void Dispose()
            {
            }

            void IEnumerator.Reset() => next = 0;

            private static void ThrowChanged() => throw new InvalidOperationException("The list was changed during a walk of it.");
        }
    }
}
