using System;
using System.Runtime.CompilerServices;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>An object whose state lives in the native library.</summary>
    /// <remarks>
    /// Dispose it to free that memory at once. One that is forgotten is freed by its finalizer, or when its
    /// AppDomain unloads. Use after that throws <see cref="ObjectDisposedException"/>.
    /// </remarks>
    public abstract class NativeObject : IDisposable
    {
        /// <summary>Kept after disposal: the library refuses a stale handle, so no call needs a check of its own.</summary>
        internal readonly ulong Bits;

        private protected NativeObject(ulong bits, Func<ulong, int> destroy)
        {
            LiveHandles.Add(bits, destroy);
            Bits = bits;
        }

        /// <summary>Frees a forgotten object.</summary>
        ~NativeObject() => LiveHandles.Destroy(Bits);

        /// <summary>Whether <see cref="Dispose"/> has been called.</summary>
        public bool IsDisposed { get; private set; }

        /// <summary>Frees the native object. A second call does nothing.</summary>
        public void Dispose()
        {
            IsDisposed = true;
            LiveHandles.Destroy(Bits);
            OnDisposed();
            GC.SuppressFinalize(this);
        }

        /// <summary>Lets go of managed state. The finalizer does not call it.</summary>
        private protected virtual void OnDisposed()
        {
        }

        /// <summary>Wraps every native call: throws for an error, and keeps the finalizer away until the call is over.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private protected void Check(int status)
        {
            Status.Check(status);
            GC.KeepAlive(this);
        }

        /// <summary>The same, for a call that also took the handles of other objects.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private protected void Check(int status, NativeObject first, NativeObject second = null, NativeObject third = null)
        {
            Check(status);
            GC.KeepAlive(first);
            GC.KeepAlive(second);
            GC.KeepAlive(third);
        }

        /// <summary>The same, for a call that copies a list: true if it must be made again, with the buffer now grown.</summary>
        private protected bool MustRetry<T>(int status, ref T[] buffer, nuint needed)
        {
            bool retry = Buffers.MustRetry(status, ref buffer, needed);
            GC.KeepAlive(this);
            return retry;
        }

        /// <summary>Refills a list from a call of the shape (object, items, capacity, count).</summary>
        private protected void Read<T>(ResultList<T> list, Lists.CopyCall copy) where T : unmanaged
        {
            Lists.Read(list, Bits, copy);
            GC.KeepAlive(this);
        }

        /// <summary>For members that hand out managed state.</summary>
        private protected T IfAlive<T>(T state)
        {
            ThrowIfDisposed();
            return state;
        }

        /// <summary>For members that answer without a native call.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private protected void ThrowIfDisposed()
        {
            if (IsDisposed) ThrowDisposed();
        }

        private void ThrowDisposed() => throw new ObjectDisposedException(GetType().Name);
    }
}
