export { checkAgent, driverOffer } from './offer.ts';
