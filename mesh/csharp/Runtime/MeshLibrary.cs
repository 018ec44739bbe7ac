using System;
using System.Text;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>The mesh's native library, which is separate from the core's.</summary>
    public static unsafe class MeshLibrary
    {
        private const string HowToInstall =
            "Put the nearcast_mesh.dll, libnearcast_mesh.so or libnearcast_mesh.dylib of this release beside your program, "
            + "or in Unity under Assets, and restart the editor.";

        private static readonly byte[] LogBuffer = new byte[NEARCAST_MESH_LOG_CAPACITY];
        private static bool isLoaded;

        /// <summary>How many workers and gateways are alive in the process. Meant for leak tests.</summary>
        public static long LiveNodeCount
        {
            get
            {
                EnsureLoaded();
                return (long)nearcast_mesh_live_handle_count();
            }
        }

        /// <summary>The cause of this thread's latest failure in the mesh, or of the first row that its latest batch skipped.</summary>
        public static string LastError
        {
            get
            {
                EnsureLoaded();
                byte* text = stackalloc byte[(int)NEARCAST_MESH_MESSAGE_CAPACITY];
                return Wording.Translate(Encoding.UTF8.GetString(text, (int)nearcast_mesh_last_error(text, NEARCAST_MESH_MESSAGE_CAPACITY)));
            }
        }

        /// <summary>The lines that all nodes have logged since the last call, up to the latest 64 KiB. With none it is empty, and allocates nothing.</summary>
        public static string TakeLog()
        {
            EnsureLoaded();
            lock (LogBuffer)
            {
                nuint size;
                fixed (byte* text = LogBuffer) Check(nearcast_mesh_take_log(text, (nuint)LogBuffer.Length, &size));
                return size == 1 ? string.Empty : Encoding.UTF8.GetString(LogBuffer, 0, (int)size - 1);
            }
        }

        /// <summary>Loads the library now. Without this call, the first use does.</summary>
        /// <exception cref="DllNotFoundException">It is missing, or does not fit these bindings. The message says what to do.</exception>
        public static void EnsureLoaded()
        {
            if (isLoaded) return;
            try
            {
                isLoaded = nearcast_mesh_abi_version() >= NEARCAST_MESH_ABI_VERSION;
            }
            catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException)
            {
                throw new DllNotFoundException($"The mesh's native library could not be loaded. {HowToInstall}", cause);
            }
            if (!isLoaded) throw new DllNotFoundException($"The mesh's native library is older than these bindings. {HowToInstall}");
        }

        internal static void Check(int status)
        {
            if (status == NativeMethods.NEARCAST_OK) return;
            throw status >= NEARCAST_MESH_ERROR_NO_ZONE
                ? new MeshException((MeshError)status, LastError)
                : Status.ToException((NearcastStatus)status, LastError);
        }
    }
}
