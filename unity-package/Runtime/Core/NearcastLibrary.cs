using System;
using System.Runtime.CompilerServices;
using System.Text;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The native library that does Nearcast's work.</summary>
    public static unsafe class NearcastLibrary
    {
        private const string HowToInstall =
            "In Unity, install a release of com.nearcast.core that has this platform under Runtime/Plugins, and restart the editor. "
            + "In .NET, put nearcast.dll, libnearcast.so or libnearcast.dylib beside your program, built for its processor.";

        private const string HowToUpdate =
            "Unity never unloads a native library, so restart the editor after an update. "
            + "Elsewhere, use the native library of the same release as these bindings.";

        private const string HowToLink =
            "A client needs none. For a server or host on iOS or the Web, add the static library and the scripting symbol NEARCAST_STATIC.";

        private static bool isLoaded;

#if (UNITY_IOS || UNITY_WEBGL) && !NEARCAST_STATIC && !UNITY_EDITOR
        private static bool IsLeftOut => true;
#else
        private static bool IsLeftOut => false;
#endif

        /// <summary>How many native objects are alive in the process. Meant for leak tests.</summary>
        public static long LiveObjectCount
        {
            get
            {
                EnsureLoaded();
                return (long)nearcast_live_handle_count();
            }
        }

        /// <summary>The cause of this thread's latest failure, or of the first row that its latest batch skipped.</summary>
        public static string LastError
        {
            get
            {
                EnsureLoaded();
                byte* text = stackalloc byte[(int)NEARCAST_MESSAGE_CAPACITY];
                return Wording.Translate(Encoding.UTF8.GetString(text, (int)nearcast_last_error(text, NEARCAST_MESSAGE_CAPACITY)));
            }
        }

        /// <summary>Why the library refused a call, from the exception that the call threw. It tells apart causes that share a type of exception.</summary>
        /// <returns>Null for any other exception, such as one for an argument that never reached the library.</returns>
        public static NearcastStatus? StatusOf(Exception exception) => Status.Of(exception);

        /// <summary>Loads the library now. Without this call, the first use does.</summary>
        /// <exception cref="DllNotFoundException">It is missing, or does not fit these bindings. The message says what to do.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void EnsureLoaded()
        {
            if (!isLoaded) Load();
        }

        internal static void Verify(Func<uint> readAbiVersion)
        {
            uint version;
            try
            {
                version = readAbiVersion();
            }
            catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException)
            {
                throw new DllNotFoundException($"Nearcast's native library could not be loaded. {HowToInstall}", cause);
            }
            if (version < NEARCAST_ABI_VERSION)
            {
                throw new DllNotFoundException(
                    $"Nearcast's native library has ABI revision {version}, but these bindings need {NEARCAST_ABI_VERSION}. {HowToUpdate}");
            }
        }

        private static void Load()
        {
            // The Web's runtime may abort on a call into a library that is not there.
            if (IsLeftOut) throw new DllNotFoundException($"Nearcast's native library is not in this build. {HowToLink}");
            Verify(() => nearcast_abi_version());
            isLoaded = true;
        }
    }
}
