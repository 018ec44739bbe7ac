using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class PictureTests
    {
        [Test]
        public void APictureOfAnIndexShowsTheChosenGateway()
        {
            using var index = new InterestIndex<int>();
            using var publisher = new RegionPublisher();
            publisher.Subscribe(3, 0);
            string svg = publisher.Picture(index, new InterestGrid(64, 64, 64, 0, 0, 0, true), 3, 0, new PictureArea(10, 20, 500));
            StringAssert.Contains("Gateway 3 wants 1 region", svg);
            StringAssert.Contains("centre x 10, z 20", svg);
            StringAssert.EndsWith("</svg>\n", svg);
        }

        [Test]
        public void APictureOfAWorldShowsTheChosenObserver()
        {
            using var world = new World();
            world.AddObserver(7);
            StringAssert.Contains("Observer 7 holds 0 entities", world.Picture(7));
            StringAssert.Contains("0 observers in scope 5", world.Picture(scope: 5));
        }
    }
}
