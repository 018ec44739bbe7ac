using System;
using NUnit.Framework;

namespace Nearcast.Tests
{
    internal static class Refusals
    {
        /// <summary>The call throws, and its message names the cause.</summary>
        public static void Refused<T>(string cause, TestDelegate call) where T : Exception => StringAssert.Contains(cause, Assert.Throws<T>(call).Message);
    }
}
